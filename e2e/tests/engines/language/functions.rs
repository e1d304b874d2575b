//! Every built-in function is called, and its result is used as the type that Rust gives it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::{Value, json};
use terrabind::Engine;
use terrabind::functions::*;
use terrabind::prelude::*;
use terrabind_e2e::repository;
use terrabind_tls::resource::PrivateKey;

use super::{Cases, in_both_formats, plan_and_apply};

const ABC_MD5: &str = "900150983cd24fb0d6963f7d28e17f72";
const ABC_SHA1: &str = "a9993e364706816aba3e25717850c26c9cd0d89d";
const ABC_SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
const ABC_SHA256_BASE64: &str = "ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=";

/// Expects each call to come to its value.
macro_rules! calls {
    ($cases:ident; $($call:expr => $value:tt,)*) => {
        $($cases.expect(&format!("call_{}", $cases.expected.len()), $call, json!($value));)*
    };
}

#[test]
fn every_function_gives_its_value() {
    for (engine, dump) in [(Engine::Terraform, "terraform"), (Engine::OpenTofu, "opentofu")] {
        let mut cases = Cases::new();
        cases.stack.target(engine);
        for group in [numbers, text, collections, encodings, files_and_hashes, time_and_networks, conversions] {
            group(&mut cases);
        }
        if engine == Engine::Terraform {
            calls! { cases;
                convert::<BTreeSet<String>>([2, 1]).get(0) => "1",
            }
        } else {
            calls! { cases;
                base64gunzip(base64gzip("abc")) => "abc",
                cidrcontains("10.0.0.0/8", "10.1.2.3") => true,
                urldecode("a+b%26") => "a b&",
            }
        }

        let dump = fs::read_to_string(repository(&format!("schemas/functions/{dump}.json"))).unwrap();
        let (dump, written) = (dump.parse::<Value>().unwrap(), cases.stack.to_hcl().unwrap());
        let words = written.split_inclusive(|c: char| !c.is_ascii_alphanumeric());
        let called = BTreeSet::from_iter(words.filter_map(|word| word.strip_suffix('(')));
        for name in dump["function_signatures"].as_object().unwrap().keys() {
            assert!(called.contains(name.trim_start_matches("core::")), "no case calls `{name}`");
        }

        in_both_formats(&[engine], |project, format| {
            project.write("abc.txt", "abc").write("greeting.tpl", "Hello, ${name}");
            plan_and_apply(&project, format, &cases.stack, |project| {
                cases.check(project);
                // Nothing here can encrypt, but this error shows that the key and the text were both read.
                let refusal = project.folder().plan(&["-var=decrypt=true"]).unwrap_err().to_string();
                assert!(refusal.contains("failed to decrypt"), "{refusal}");
            })
        });
    }
}

fn numbers(cases: &mut Cases) {
    let numbers = cases.given::<BTreeSet<Number>>("numbers", [3, 1, 2]);
    calls! { cases;
        [abs(-2), ceil(1.5), floor(1.5), log(8, 2), pow(2, 10), signum(-7)] => [2, 2, 1, 3, 1024, -1],
        [max([1, 2]), max(&numbers), min(&numbers), sum(&numbers), parseint("ff", 16)] => [2, 3, 1, 6, 255],
        [range([2]), range([1, 6, 2])] => [[0, 1], [1, 3, 5]],
    }
}

fn text(cases: &mut Cases) {
    let template = cases.given::<String>("template", "${a}-${b}");
    calls! { cases;
        length("a\n\"\\") => 4,
        [chomp("a\n"), indent(2, "a\nb"), lower("A"), upper("a"), title("a b")] => ["a", "a\n  b", "a", "A", "A B"],
        [trim("-a-", "-"), trimprefix("ab", "a"), trimsuffix("ab", "b"), trimspace(" a ")] => ["a", "b", "a", "a"],
        [startswith("ab", "a"), endswith("ab", "a"), strcontains("abc", "b")] => [true, false, true],
        [strrev("ab"), substr("abcd", 1, 2), replace("a1", "/[0-9]/", "${0}$0")] => ["ba", "bc", "a11"],
        join("+", split(",", "a,b")) => "a+b",
        [format("%s-%03d", value!(["a", 7])), format("100%%", list![])] => ["a-007", "100%"],
        formatlist("%s=%d", value!([["a", "b"], 1])).get(1) => "b=1",
        regex("(?P<n>[0-9]+)", "a12").get("n") => "12",
        regexall("[0-9]", "a1b2").get(1) => "2",
        templatestring(&template, [("a", 1), ("b", 2)]) => "1-2",
    }
}

fn collections(cases: &mut Cases) {
    let set = cases.given::<BTreeSet<String>>("set", ["b", "a"]);
    let sets = cases.given::<Vec<BTreeSet<String>>>("sets", [["b", "a"], ["c", "b"]]);
    let map = cases.given::<BTreeMap<String, Number>>("map", [("a", 1), ("b", 2)]);
    calls! { cases;
        [alltrue([true, false]), anytrue([true, false]), contains(&set, "a")] => [false, true, true],
        chunklist(&set, 1).get(1).get(0) => "b",
        [coalesce(list![Null, "", "a"]), coalesce(&set)] => ["a", "a"],
        coalescelist(list![List::<Token<String>>::default(), set]).get(0) => "a",
        coalescelist(&sets).get(0) => "a",
        compact(list!["", Null, "a"]) => ["a"],
        concat(list![set, ["c"]]) => ["a", "b", "c"],
        concat(&sets) => ["a", "b", "b", "c"],
        [distinct(["b", "a", "b"]), reverse(&set), sort(["b", "a"])] => [["b", "a"], ["b", "a"], ["a", "b"]],
        [element(&set, 3), one(["x"]), flatten(&sets).get(3), slice(&set, 1, 2).get(0)] => ["b", "x", "c", "b"],
        [index(&set, "b"), lookup(&map, "b", 0), lookup(&map, "z", 0), values(&map).get(0)] => [1, 2, 0, 1],
        keys(&map).get(1) => "b",
        matchkeys(["x", "y"], ["a", "b"], ["b"]) => ["y"],
        merge(list![map, map![("a", 3)]]) => { "a": 3, "b": 2 },
        merge(set.map(|key| map![(key, 0)])) => { "a": 0, "b": 0 },
        [setintersection(&sets), setunion(&sets), setsubtract(&set, ["a"])] => [["b"], ["a", "b", "c"], ["b"]],
        setunion(list![set, ["c"]]).get(2) => "c",
        setproduct(&sets).get(0).get(1) => "b",
        transpose([("a", ["x"]), ("b", ["x"])]).get("x").get(1) => "b",
        zipmap(&set, &set) => { "a": "a", "b": "b" },
        [try_(list![map.get("z"), 9]), length(&map)] => [9, 2],
        can(map.get("z")) => false,
    }
}

fn encodings(cases: &mut Cases) {
    let subnets = cases.given::<Vec<String>>("subnets", ["a"]);
    let names = cases.given::<BTreeMap<String, String>>("names", [("k", "\"v\"")]);
    calls! { cases;
        jsonencode(value!({ "Subnets": subnets, "${a}": names.get("k") })) => r#"{"${a}":"\"v\"","Subnets":["a"]}"#,
        jsondecode(r#"{"a": [1]}"#).get("a").get(0) => 1,
        yamldecode(yamlencode([("a", [true])])) => { "a": [true] },
        csvdecode("a,b\n1,2\n").get(0).get("b") => "2",
        [base64encode("abc"), base64decode("YWJj"), substr(base64gzip("abc"), 0, 4)] => ["YWJj", "abc", "H4sI"],
        [textencodebase64("a", "UTF-16LE"), textdecodebase64("YQA=", "UTF-16LE")] => ["YQA=", "a"],
        urlencode("a b&") => "a+b%26",
    }
}

fn files_and_hashes(cases: &mut Cases) {
    let key = PrivateKey::new(&mut cases.stack, "key", |k| k.algorithm("RSA").rsa_bits(1024));
    let decrypt = cases.given::<bool>("decrypt", false);
    let start = |hash| substr(hash, 0, 8);
    calls! { cases;
        [abspath("/a/../b"), basename("a/b"), dirname("a/b"), pathexpand("/a")] => ["/b", "b", "a", "/a"],
        [file("abc.txt"), filebase64("abc.txt"), fileset(".", "*.txt").get(0)] => ["abc", "YWJj", "abc.txt"],
        fileexists("none") => false,
        templatefile("greeting.tpl", [("name", "Ada")]) => "Hello, Ada",
        [md5("abc"), filemd5("abc.txt"), sha1("abc"), filesha1("abc.txt")] => [ABC_MD5, ABC_MD5, ABC_SHA1, ABC_SHA1],
        [sha256("abc"), filesha256("abc.txt")] => [ABC_SHA256, ABC_SHA256],
        [base64sha256("abc"), filebase64sha256("abc.txt")] => [ABC_SHA256_BASE64, ABC_SHA256_BASE64],
        [sha512("abc"), filesha512("abc.txt")].map(start) => ["ddaf35a1", "ddaf35a1"],
        [base64sha512("abc"), filebase64sha512("abc.txt")].map(start) => ["3a81oZNh", "3a81oZNh"],
        substr(bcrypt("abc", [4]), 0, 7) => "$2a$04$",
        length(uuid()) => 36,
        uuidv5("dns", "python.org") => "886313e1-3b8a-5372-9b90-0c9aee199e5d",
        decrypt.if_else(rsadecrypt("YWJj", key.private_key_pem()), "") => "",
    }
}

fn time_and_networks(cases: &mut Cases) {
    const NOON: &str = "2024-02-28T12:00:00Z";
    calls! { cases;
        formatdate("DD MMM", timeadd(NOON, "24h")) => "29 Feb",
        [timecmp(timestamp(), NOON), timecmp(NOON, plantimestamp())] => [1, -1],
        [cidrhost("10.0.0.0/24", -2), cidrnetmask("10.0.0.0/8")] => ["10.0.0.254", "255.0.0.0"],
        [cidrsubnet("10.0.0.0/8", 8, 2), cidrsubnets("10.0.0.0/8", [1, 2]).get(1)] => ["10.2.0.0/16", "10.128.0.0/10"],
    }
}

fn conversions(cases: &mut Cases) {
    let fleeting = cases.stack.variable::<String>("fleeting", |v| v.ephemeral(true).default("x"));
    calls! { cases;
        value!([tobool("true"), tonumber("1"), tostring(1)]) => [true, 1, "1"],
        [tolist(toset(["b", "a", "b"])).get(1), tomap(map![("a", 1), ("b", "x")]).get("a")] => ["b", "1"],
        [issensitive(sensitive(1)), issensitive(nonsensitive(sensitive(1)))] => [true, false],
        [ephemeralasnull(fleeting)] => [null],
    }
}
