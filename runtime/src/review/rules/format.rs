//! Checks whether a text has a format. Each check is lenient: it accepts at least everything that any provider's check
//! accepts.

use std::net::Ipv4Addr;

use terrabind_untyped::tree::quantity::Quantity;
use terrabind_untyped::tree::rule::Format;

pub fn admits(format: Format, text: &str) -> bool {
    match format {
        Format::Arn => text.starts_with("arn:") && text.split(':').count() >= 6,
        Format::Base64 => {
            let joined = text.replace(['\r', '\n'], "");
            let digits = joined.trim_end_matches('=');
            joined.len().is_multiple_of(4)
                && joined.len() - digits.len() <= 2
                && digits.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
        }
        Format::Quantity => Quantity::parse(text).is_some(),
        Format::Cidr => block(text).is_some(),
        Format::Network => block(text).is_some() && network_of(text).is_none(),
        Format::Duration => {
            let is_part = |c: char| c.is_ascii_digit() || "+-.nuµμmsh".contains(c);
            text.chars().all(is_part)
                && (text.ends_with(['s', 'm', 'h']) || text.trim_start_matches(['+', '-']) == "0")
                && text.contains(|c: char| c.is_ascii_digit())
        }
        // A provider may parse the text in Go's syntax, which allows `0x1f` and `1_000`.
        Format::Integer => match text.trim_start_matches(['+', '-']).as_bytes() {
            [b'0', b'x' | b'X' | b'o' | b'O' | b'b' | b'B', ..] => true,
            digits => !digits.is_empty() && digits.iter().all(|digit| matches!(digit, b'0'..=b'9' | b'_')),
        },
        Format::Ip => address_bits(text).is_some(),
        Format::Json => json_error(text).is_none(),
        Format::Timestamp => starts_like(text, "0000-00-00", u8::is_ascii_digit) && text.contains(['T', 't']),
        Format::Url => text.contains("//"),
        Format::Uuid => {
            text.len() == 36 && starts_like(text, "00000000-0000-0000-0000-000000000000", u8::is_ascii_hexdigit)
        }
        Format::Prefixed(start) => text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start)),
        Format::Path => text.contains('/'),
        Format::ResourceId(patterns) => patterns.iter().any(|pattern| {
            let [own, wanted] = [text, pattern].map(|path| path.trim_matches('/').split('/'));
            own.clone().count() == wanted.clone().count()
                && own.zip(wanted).all(|(own, wanted)| wanted == "*" || own.eq_ignore_ascii_case(wanted))
        }),
    }
}

pub fn description(format: Format) -> String {
    let fixed = match format {
        Format::Arn => "an ARN, such as arn:aws:iam::123456789012:role/name",
        Format::Base64 => "Base64, which `functions::base64encode` makes",
        Format::Quantity => "a quantity, such as 500m or 2Gi",
        Format::Cidr => "a CIDR block, such as 10.0.0.0/16",
        Format::Network => "a CIDR block with no bit set after its prefix, such as 10.0.0.0/16",
        Format::Duration => "a duration, such as 1h30m",
        Format::Integer => "a whole number",
        Format::Ip => "an IP address",
        Format::Json => "JSON",
        Format::Timestamp => "a time, such as 2030-01-31T12:00:00Z",
        Format::Url => "a URL with a host",
        Format::Uuid => "a UUID",
        Format::Path => "a resource's whole id",
        Format::Prefixed(start) => return format!("text that starts with {start:?}"),
        Format::ResourceId(patterns) => return format!("an id like {}", patterns.join(" or ")),
    };
    fixed.to_owned()
}

/// Whether the start of `text` matches `shape`, in which a zero stands for any digit.
fn starts_like(text: &str, shape: &str, is_digit: fn(&u8) -> bool) -> bool {
    let fits = |(own, wanted): (u8, u8)| if wanted == b'0' { is_digit(&own) } else { own == wanted };
    text.len() >= shape.len() && text.bytes().zip(shape.bytes()).all(fits)
}

/// The number of bits in the IP address `text`, or `None` if it is no address. Leading zeros pass, as they do in a
/// provider that was built with an older Go.
fn address_bits(text: &str) -> Option<u32> {
    if text.contains(':') {
        let address = text.split_once('%').map_or(text, |(address, _zone)| address);
        return address.bytes().all(|byte| byte.is_ascii_hexdigit() || b":.".contains(&byte)).then_some(128);
    }
    (text.split('.').count() == 4 && text.split('.').all(|part| part.parse::<u8>().is_ok())).then_some(32)
}

fn block(text: &str) -> Option<(&str, u32)> {
    let (address, prefix) = text.split_once('/')?;
    let prefix = prefix.parse().ok()?;
    (prefix <= address_bits(address)?).then_some((address, prefix))
}

/// The network of an IPv4 block that has bits set after its prefix.
pub fn network_of(text: &str) -> Option<String> {
    let (address, prefix) = block(text)?;
    let bits = address.parse::<Ipv4Addr>().ok()?.to_bits();
    let network = bits & !u32::MAX.checked_shr(prefix).unwrap_or(0);
    (network != bits).then(|| format!("{}/{prefix}", Ipv4Addr::from_bits(network)))
}

/// The syntax error in `text`, if it is not JSON. The message gives the position, and quotes none of the text. Blank
/// text and a number of any size pass.
pub fn json_error(text: &str) -> Option<String> {
    let error = serde_json::from_str::<serde_json::Value>(text).err()?.to_string();
    let is_our_limit = ["recursion limit", "out of range", "surrogate", "hex escape"];
    (!text.trim().is_empty() && !is_our_limit.iter().any(|words| error.contains(words))).then_some(error)
}
