//! Models that say what they are, and ONNX models from elsewhere.

use snakepit::run::Model;

use crate::support::Sandbox;

#[test]
fn a_safetensors_file_gives_back_each_kind_of_model_and_can_start_a_run() {
    let sandbox = Sandbox::new();
    sandbox.write("theirs.onnx", include_bytes!("../data/onnx/vector.onnx"));
    for (index, (name, algorithm)) in [
        ("champion", "es"),
        ("champion-large", "ppo"),
        ("champion-neat", "neat"),
        ("champion-dqn", "dqn"),
        ("theirs.onnx", "dqn"),
    ]
    .into_iter()
    .enumerate()
    {
        let file = format!("{index}.safetensors");
        sandbox.ok(&format!("export {name} -o {file}"));
        let original =
            Model::built_in(name).unwrap_or_else(|| Model::load(&sandbox.path(name)).unwrap());
        assert_eq!(Model::load(&sandbox.path(&file)).unwrap(), original);
        sandbox.ok(&format!("train --algorithm {algorithm} --from {file} --population 2 --set champion.max_episodes=2 --steps 1 --out {index}"));
        assert_eq!(sandbox.read(&format!("{index}/champion.safetensors")), sandbox.read(&file));
    }
}

#[test]
fn a_bad_safetensors_file_says_what_was_expected_and_found() {
    let sandbox = Sandbox::new();
    let good = Model::built_in("champion").unwrap().to_safetensors().unwrap();
    let edited = |from: &str, to: &str| {
        let place = good.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
        [&good[..place], to.as_bytes(), &good[place + from.len()..]].concat()
    };
    for (bytes, found) in [
        (Vec::new(), "cut short"),
        (good[..good.len() - 1].into(), "cut short"),
        (b"version https://git-lfs".into(), "no safetensors"),
        (edited(r#""version":"1""#, r#""version":"7""#), "version \"7\""),
        (edited(r#""world""#, r#""wield""#), "no `world`"),
        (edited(r#""arena""#, r#""ocean""#), "ocean"),
        (edited("layers.1.bias", "layers.1.bios"), "layers.1.bias"),
        (edited("[48,16,16,2]", "[48,16,17,2]"), "layers.1.weight"),
    ] {
        sandbox.write("bad.safetensors", bytes);
        sandbox.refuses("eval bad.safetensors", &["bad.safetensors", "expected", "found", found]);
    }
}

#[test]
fn an_exported_model_finds_its_world_and_plays_as_the_original_does() {
    let sandbox = Sandbox::new();
    let eval = |what: &str| sandbox.ok(&format!("eval {what} --episodes 12 --json")).json();
    sandbox.ok("export champion-neat -o neat.onnx");
    assert_eq!(eval("neat.onnx --set grid.width=6"), eval("champion-neat --set grid.width=6"));

    sandbox.ok("export champion -o arena.onnx");
    let both = eval("arena.onnx champion --set rules.max_ticks=2000");
    let [exported, original] = [0, 1].map(|model| both["models"][model]["mean"].as_f64().unwrap());
    assert!(original > 8.0 && (exported - original).abs() < 3.0, "{both}");
    sandbox.refuses("eval arena.onnx --world grid", &["[batch, 64]", "48"]);
    sandbox.refuses("eval arena.onnx --backend gpu", &["CPU"]);
}
