//! Usage: growth WORK COUNT. Calls that a program makes once for each of many things. Without arguments it names them.

use std::collections::BTreeMap;
use std::hint::black_box;

use terrabind::WarningKind;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind::testing::assert_element;
use terrabind_kubernetes::resource::{ConfigMapV1, IngressV1};

type Outcome = terrabind::Result<()>;
type Work = fn(usize) -> Outcome;

const WORKS: [(&str, Work); 19] = [
    ("assert-each", assert_each),
    ("render-each", render_each),
    ("json-of-each-stack", json_of_each_stack),
    ("readers-of-one-stack", readers_of_one_stack),
    ("crossings-into-a-chain", crossings_into_a_chain),
    ("crossings-into-a-map", crossings_into_a_map),
    ("override-elements", override_elements),
    ("override-locals", override_locals),
    ("override-new-blocks", override_new_blocks),
    ("add-keys", add_keys),
    ("set-keys", set_keys),
    ("reset-keys", reset_keys),
    ("update-with-keys", update_with_keys),
    ("update-with-blocks", update_with_blocks),
    ("set-in-blocks", set_in_blocks),
    ("set-items", set_items),
    ("read-state-keys", read_state_keys),
    ("allow-each-warning", allow_each_warning),
    ("rename-and-move-each", rename_and_move_each),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<String> = std::env::args().collect();
    let [_, name, count] = args.as_slice() else {
        WORKS.iter().for_each(|(name, _)| println!("{name}"));
        return Ok(());
    };
    let (_, work) = WORKS.iter().find(|(own, _)| own == name).ok_or("there is no such work")?;
    Ok(work(count.parse()?)?)
}

fn keys(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|index| format!("k{index}"))
}

fn elements(count: usize) -> (Stack, Vec<TerraformData>) {
    let mut stack = Stack::new("large");
    let all = keys(count).map(|key| TerraformData::new(&mut stack, &key, |d| d.input(&key))).collect();
    (stack, all)
}

fn print(stack: &Stack) -> Outcome {
    stack.to_json().map(|text| drop(black_box(text)))
}

fn reader(name: &str, values: impl IntoIterator<Item = Token<String>>) -> Stack {
    let mut stack = Stack::new(name);
    for (index, value) in values.into_iter().enumerate() {
        TerraformData::new(&mut stack, format!("read_{index}"), |d| d.input(value));
    }
    stack
}

fn assert_each(count: usize) -> Outcome {
    let (stack, _) = elements(count);
    keys(count).for_each(|key| assert_element(&stack, &format!("terraform_data.{key}"), value!({ "input": key })));
    Ok(())
}

fn render_each(count: usize) -> Outcome {
    let (stack, all) = elements(count);
    all.iter().try_for_each(|one| stack.render(one.id()).and(stack.element_to_hcl(one)).map(drop))
}

fn json_of_each_stack(count: usize) -> Outcome {
    let mut last = None;
    let stacks = keys(count).map(|name| {
        let mut stack = reader(&name, last.take());
        last = Some(TerraformData::new(&mut stack, "own", |d| d).id());
        stack
    });
    let app = App::new(stacks);
    keys(count).try_for_each(|name| app.to_json(&name).map(drop))
}

fn readers_of_one_stack(count: usize) -> Outcome {
    let (large, all) = elements(count);
    let readers = keys(count).zip(&all).map(|(name, one)| reader(&name, [one.id()]));
    App::new(readers.chain([large])).warnings().map(drop)
}

fn crossings_into_a_chain(count: usize) -> Outcome {
    let mut source = Stack::new("source");
    let mut links = vec![TerraformData::new(&mut source, "first", |d| d).id()];
    for (index, key) in keys(count).enumerate() {
        let earlier = &links[index];
        links.push(source.local(key, template!("{earlier}.")));
    }
    App::new([reader("reader", links), source]).warnings().map(drop)
}

fn crossings_into_a_map(count: usize) -> Outcome {
    let (mut source, all) = elements(count);
    let ids = source.local("ids", BTreeMap::from_iter(keys(count).zip(all.iter().map(TerraformData::id))));
    App::new([reader("reader", keys(count).map(|key| ids.get(key))), source]).warnings().map(drop)
}

fn override_elements(count: usize) -> Outcome {
    let (mut stack, _) = elements(count);
    keys(count).for_each(|key| stack.override_path(&format!("resource.terraform_data.{key}.input"), 1));
    print(&stack)
}

fn override_locals(count: usize) -> Outcome {
    let (mut stack, _) = elements(count);
    keys(count).for_each(|key| stack.override_path(&format!("locals.{key}"), 1));
    print(&stack)
}

fn override_new_blocks(count: usize) -> Outcome {
    let (mut stack, _) = elements(count);
    keys(count).for_each(|key| stack.override_path(&format!("resource.unbound_thing.new_{key}.size"), 1));
    print(&stack)
}

fn add_keys(count: usize) -> Outcome {
    let mut stack = Stack::new("large");
    ConfigMapV1::new(&mut stack, "map", |c| keys(count).fold(c.metadata(|m| m), |c, key| c.data(adding([(key, "a")]))));
    print(&stack)
}

fn set_keys(count: usize) -> Outcome {
    let mut stack = Stack::new("large");
    let map = ConfigMapV1::new(&mut stack, "map", |c| c.metadata(|m| m));
    keys(count).for_each(|key| stack.set(&map.metadata().labels().get(key), "a"));
    print(&stack)
}

fn reset_keys(count: usize) -> Outcome {
    let mut stack = Stack::new("large");
    let data = BTreeMap::from_iter(keys(count).map(|key| (key, "a")));
    let map = ConfigMapV1::new(&mut stack, "map", |c| c.metadata(|m| m).data(data));
    keys(count).for_each(|key| stack.reset(&map.data().get(key)));
    print(&stack)
}

fn update_with_keys(count: usize) -> Outcome {
    let mut stack = Stack::new("large");
    let map = ConfigMapV1::new(&mut stack, "map", |c| c.metadata(|m| m));
    keys(count).for_each(|key| stack.update(&map.metadata(), |m| m.labels(adding([(key, "a")]))));
    print(&stack)
}

fn update_with_blocks(count: usize) -> Outcome {
    let mut stack = Stack::new("large");
    let ingress = IngressV1::new(&mut stack, "web", |i| i.metadata(|m| m).spec(|s| s));
    keys(count).for_each(|key| stack.update(&ingress.spec(), |s| s.rule(|r| r.host(key))));
    print(&stack)
}

fn set_in_blocks(count: usize) -> Outcome {
    let mut stack = Stack::new("large");
    let ingress = IngressV1::new(&mut stack, "web", |i| i.metadata(|m| m).spec(|s| s.rule_each(0..count, |r, _| r)));
    keys(count).enumerate().for_each(|(at, key)| stack.set(&ingress.spec().rule().get(at).host(), key));
    print(&stack)
}

fn set_items(count: usize) -> Outcome {
    let mut stack = Stack::new("large");
    let names = stack.local("names", Vec::from_iter(keys(count)));
    (0..count).for_each(|at| stack.set(&names.get(at), "a"));
    print(&stack)
}

fn read_state_keys(count: usize) -> Outcome {
    let mut stack = Stack::new("large");
    let map = ConfigMapV1::new(&mut stack, "map", |c| c.metadata(|m| m));
    let data = Vec::from_iter(keys(count).map(|key| format!(r#""{key}": "a""#))).join(",");
    let resource = format!(
        r#"{{"mode": "managed", "type": "kubernetes_config_map_v1", "name": "map", "values": {{"data": {{{data}}}}}}}"#
    );
    let shown = format!(r#"{{"format_version": "1.0", "values": {{"root_module": {{"resources": [{resource}]}}}}}}"#);
    let state = State::from_json(&stack, shown)?;
    keys(count).try_for_each(|key| state.get(&map.data().get(key)).map(|value| assert!(value.is_some())))
}

fn allow_each_warning(count: usize) -> Outcome {
    let mut stack = Stack::new("large");
    for key in keys(count) {
        let one = TerraformData::new(&mut stack, key, |d| d.input(value!({ "password": "k3j4h5g6f7" })));
        stack.allow_warning(WarningKind::LiteralSecret, &one);
    }
    stack.warnings().map(|warnings| assert!(warnings.is_empty()))
}

fn rename_and_move_each(count: usize) -> Outcome {
    let (mut stack, all) = elements(count);
    for (key, one) in keys(count).zip(&all) {
        stack.rename(one, format!("new_{key}"));
        stack.moved(format!("terraform_data.{key}"), one);
    }
    print(&stack)
}
