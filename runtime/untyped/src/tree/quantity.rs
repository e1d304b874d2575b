//! Kubernetes' quantities, such as `500m` and `1.5Gi`.

/// The suffix for each third power of ten, from nano.
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// The exponent of a milli, which is the smallest fraction of a resource.
const MILLI: i32 = -3;

#[derive(Clone, Copy)]
enum Suffix {
    /// A power of ten, by its letter.
    Decimal(i32),
    /// A power of ten, as in `1e3`.
    Exponent(i32),
    /// A power of 1024.
    Binary(u32),
}

pub struct Quantity<'a> {
    is_negative: bool,
    whole: &'a str,
    fraction: &'a str,
    suffix: Suffix,
}

impl<'a> Quantity<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let text = text.trim();
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let end = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len());
        let (number, suffix) = unsigned.split_at(end);
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if text.is_empty() || fraction.contains('.') {
            return None;
        }
        let suffix = if let Some(index) = DECIMAL.iter().position(|known| *known == suffix) {
            Suffix::Decimal(3 * index as i32 - 9)
        } else if let Some(index) = BINARY.iter().position(|known| *known == suffix) {
            Suffix::Binary(index as u32)
        } else {
            Suffix::Exponent(suffix.strip_prefix(['e', 'E'])?.parse().ok()?)
        };
        Some(Self { is_negative: text.starts_with('-'), whole, fraction, suffix })
    }

    /// The spelling that the API server gives back. `None` if the quantity is huge, or finer than a milli.
    pub fn canonical(&self) -> Option<String> {
        let mut digits: u128 = format!("0{}{}", self.whole, self.fraction).parse().ok()?;
        let mut exponent = -i32::try_from(self.fraction.len()).ok()?;
        match self.suffix {
            Suffix::Decimal(power) | Suffix::Exponent(power) => exponent = exponent.checked_add(power)?,
            Suffix::Binary(power) => digits = digits.checked_mul(1024_u128.pow(power))?,
        }
        if digits == 0 {
            return Some("0".to_owned());
        }
        while digits.is_multiple_of(10) {
            (digits, exponent) = (digits / 10, exponent.checked_add(1)?);
        }
        if exponent < MILLI {
            return None;
        }
        let sign = if self.is_negative { "-" } else { "" };
        if let (Suffix::Binary(_), Ok(zeros)) = (self.suffix, u32::try_from(exponent)) {
            let value = digits.checked_mul(10_u128.checked_pow(zeros)?)?;
            if value >= 1024 {
                let power = value.trailing_zeros() / 10;
                return Some(format!("{sign}{}{}", value >> (10 * power), BINARY.get(power as usize)?));
            }
        }
        let zeros = exponent.rem_euclid(3);
        let (digits, exponent) = (digits.checked_mul(10_u128.pow(zeros as u32))?, exponent - zeros);
        match self.suffix {
            Suffix::Exponent(_) if exponent != 0 => Some(format!("{sign}{digits}e{exponent}")),
            _ => Some(format!("{sign}{digits}{}", DECIMAL.get((exponent / 3 + 3) as usize)?)),
        }
    }
}
