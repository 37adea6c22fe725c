//! What the commands print, and what they choose.

use std::process::Command;

use snakepit::gpu::{Adapter, adapters};

use crate::support::{Printed, Sandbox, TINY_RUN, has_adapter, original};

/// Enough snakes that `auto` looks for a GPU before it starts.
const CROWDED: &str = "train --config tiny.toml --algorithm classic --population 2048 --time 1ms";
const TINY: &str = "train --config tiny.toml --population 20 --steps 10k";

#[test]
fn train_says_what_it_made_and_its_advice_works() {
    let sandbox = Sandbox::new();
    for folder in ["runs/1", "runs/2"] {
        let printed = sandbox.ok(TINY);
        assert!(
            printed.stdout.replace('\\', "/").contains(&format!("{folder}/champion.safetensors")),
            "{}",
            printed.stdout
        );
        let advice: Vec<_> =
            printed.stdout.lines().filter_map(|line| line.split_once(" snakepit ")).collect();
        assert_eq!(advice.len(), 2 + usize::from(cfg!(feature = "viewer")));
        advice
            .into_iter()
            .filter(|(_, command)| !command.starts_with("view"))
            .for_each(|(_, command)| _ = sandbox.ok(command));
    }
}

#[test]
fn json_has_the_documented_fields() {
    let sandbox = Sandbox::new();
    let trained = sandbox.ok(&format!("{TINY} --backend cpu --seed 11 --json")).json();
    assert_eq!((&trained["backend"], &trained["seed"]), (&"cpu".into(), &11.into()));
    assert!(trained["steps"].as_u64() >= Some(10_000) && trained["generations"].as_u64() > Some(0));
    assert!(trained["seconds"].as_f64() > Some(0.0));

    let result = sandbox.ok("eval runs/1 --episodes 33 --json").json();
    assert_eq!(result["episodes"], 33);
    assert!(["mean", "sem", "max", "mean_ticks"].iter().all(|field| result[field].is_number()));
    let shares = ["wall", "self", "starved", "timeout"]
        .map(|cause| result["deaths"][cause].as_f64().unwrap());
    assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-9);
}

#[test]
fn a_champion_is_evaluated_under_its_runs_rules() {
    let sandbox = Sandbox::new();
    sandbox.ok(TINY);
    sandbox.write("alone.dna", sandbox.read("runs/1/champion.dna"));
    let eval = |what| sandbox.ok(&format!("eval {what} --episodes 50 --json")).stdout;
    assert_eq!(eval("runs/1"), eval("runs/1/champion.dna"));
    assert_eq!(eval("runs/1"), eval("alone.dna --config tiny.toml"));
    sandbox.write("hardware.toml", "threads = 1");
    assert_eq!(eval("runs/1"), eval("runs/1 --config hardware.toml"));
    assert_ne!(eval("runs/1"), eval("alone.dna"));
    assert_ne!(eval("runs/1"), eval("runs/1 --seed 1"));
}

#[test]
fn eval_compares_models_on_the_same_episodes() {
    let sandbox = Sandbox::new();
    for name in ["timid.dna", "steady.dna"] {
        std::fs::copy(original(name), sandbox.path(name)).unwrap();
    }
    let all = "eval timid.dna steady.dna ./steady.dna --episodes 60";
    let models = &sandbox.ok(&format!("{all} --json")).json()["models"];
    assert_eq!(models[0]["mean"], sandbox.ok("eval timid.dna --episodes 60 --json").json()["mean"]);
    let verdicts = [0, 1, 2].map(|model| models[model]["behind"]["significant"].as_bool());
    assert_eq!(verdicts, [Some(true), None, Some(false)]);
    let table = sandbox.ok(all).stdout;
    assert!(table.lines().nth(1).unwrap().ends_with("beyond sampling error"), "{table}");

    sandbox.ok(TINY);
    sandbox.refuses("eval timid.dna runs/1", &["different rules", "--config"]);
    sandbox.ok("eval timid.dna runs/1 --config tiny.toml");
}

#[test]
fn plot_gives_runs_that_differ_only_by_seed_one_line() {
    let sandbox = Sandbox::new();
    for settings in
        ["--seed 1 --out a&b", "--seed 2 --out c", "--algorithm es --out d", "--from c --out e"]
    {
        sandbox.ok(&format!("{TINY} {settings}"));
    }
    sandbox.ok("train --population 1000000 --time 1ms --out early");
    sandbox.refuses("plot early", &["nothing to plot"]);
    assert!(sandbox.ok("plot a&b c d e early").stderr.contains("Left out early"));
    let svg = sandbox.text("curves.svg");
    assert!(
        ["\nga (2 runs)", "\nes (d)", "\nga, from = founder "]
            .iter()
            .all(|label| svg.contains(label))
    );
    sandbox.ok("plot a&b d --metric starved -o starved.svg");
    assert!(sandbox.text("starved.svg").contains("ga (a&amp;b)"));
    sandbox.ok("plot c -o curves.png");
    assert!(sandbox.read("curves.png").starts_with(b"\x89PNG"));
    sandbox.refuses("plot c --metric apples", &["no metric `apples`", "mean_ticks"]);
    sandbox.refuses("plot c nowhere", &["nowhere"]);
    sandbox.refuses("plot c -o tiny.toml", &[".svg"]);
}

#[test]
fn a_config_may_have_a_bom_crlf_and_blank_lines() {
    let sandbox = Sandbox::new();
    sandbox.ok(TINY);
    sandbox
        .write("tiny.toml", format!("\u{feff}# réglé\r\n{}", TINY_RUN.replace('\n', " \r\n\r\n")));
    sandbox.ok(TINY);
    assert_eq!(sandbox.fingerprint("runs/2"), sandbox.fingerprint("runs/1"));
}

#[test]
fn a_software_adapter_is_used_only_when_asked_for_and_is_named_as_such() {
    if !has_adapter() || !adapters().iter().all(Adapter::is_software) {
        return;
    }
    let sandbox = Sandbox::new();
    let [split, chosen] = ["--backend gpu", "--adapter 0"].map(|flags| format!("{TINY} {flags}"));
    for (command, backend) in [(CROWDED, "cpu"), (&split, "gpu"), (&chosen, "gpu")] {
        let printed = sandbox.ok(&format!("{command} --json"));
        assert_eq!(printed.json()["backend"], backend);
        assert!(printed.stderr.contains("software"), "{}", printed.stderr);
    }
    assert_eq!(sandbox.ok("train --resume runs/3 --backend cpu --json").json()["backend"], "cpu");
    assert!(
        sandbox
            .ok("devices")
            .stdout
            .contains(&format!("gpu 0  {}: software", adapters()[0].name()))
    );
    sandbox.refuses(&format!("{TINY} --adapter voodoo"), &["voodoo", adapters()[0].name()]);
}

#[test]
fn with_no_adapter_auto_says_why_and_gpu_says_what_to_install() {
    let sandbox = Sandbox::new();
    // The `noop` backend is not compiled in, so this leaves none.
    let run = |arguments: &str| {
        Printed::from(sandbox.command(arguments).env("WGPU_BACKEND", "noop").output().unwrap())
    };
    run(&format!("{TINY} --backend gpu")).assert_refusal(&["mesa-vulkan-drivers"]);
    assert!(!sandbox.path("runs").exists());
    for (arguments, note) in
        [(CROWDED, "auto chose cpu: no GPU adapter"), ("devices", "mesa-vulkan-drivers")]
    {
        let printed = run(arguments);
        assert!(printed.code == Some(0) && printed.stderr.contains(note), "{}", printed.stderr);
    }
}

#[test]
fn with_no_terminal_or_display_the_output_is_plain() {
    let output = Sandbox::new()
        .command("train --time 300ms")
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .output();
    let Printed { code, stdout, stderr } = output.unwrap().into();
    assert_eq!(code, Some(0));
    assert!(!(stdout + &stderr).contains(['\r', '\x1b']));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = Sandbox::new();
    std::fs::copy(original("timid.dna"), sandbox.path("timid.dna")).unwrap();
    for arguments in [TINY, "eval timid.dna --episodes 5", "devices", "completions zsh"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = Command::status(
            sandbox.command(arguments).stdout(writer.try_clone().unwrap()).stderr(writer),
        );
        assert!(status.unwrap().success(), "{arguments}");
    }
}

#[test]
fn each_command_has_an_example_and_completes() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.ok("--version").stdout.trim(),
        concat!("snakepit ", env!("CARGO_PKG_VERSION"))
    );
    let (help, completions) = (sandbox.ok("--help").stdout, sandbox.ok("completions bash").stdout);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"export"), "{help}");
    for command in commands.into_iter().filter(|&command| command != "help") {
        let help = sandbox.ok(&format!("{command} --help")).stdout;
        let (_, examples) = help.split_once("\nExample").unwrap();
        assert!(examples.contains(&format!("snakepit {command}")), "{help}");
        assert!(completions.contains(&format!("snakepit,{command})")));
    }
}

/// `script` lends it a terminal.
#[cfg(target_os = "linux")]
#[test]
fn no_color_takes_the_colour_off_a_terminal() {
    let sandbox = Sandbox::new();
    for arguments in ["train --config tiny.toml --time 400ms", "train --nonsense"] {
        let has_colour = |no_color: bool| {
            let mut script = sandbox.prepare(Command::new("script"));
            let line = format!("'{}' {arguments}", env!("CARGO_BIN_EXE_snakepit"));
            script.args(["-qc", &line, "/dev/null"]).env_clear().env("TERM", "xterm");
            let output = script.envs(no_color.then_some(("NO_COLOR", "1"))).output().ok()?;
            let text = String::from_utf8(output.stdout).unwrap();
            Some(["\x1b[31m", "\x1b[32m"].iter().any(|colour| text.contains(colour)))
        };
        let found = [false, true].map(has_colour);
        if crate::support::available("`script`", found[0].is_some()) {
            assert_eq!(found, [Some(true), Some(false)], "{arguments}");
        }
    }
}

#[test]
fn a_run_keeps_a_picture_of_its_curve() {
    let sandbox = Sandbox::new();
    sandbox.ok(TINY);
    let first = sandbox.read("runs/1/curve.svg");
    sandbox.ok("train --resume runs/1 --steps 40k");
    let second = String::from_utf8(sandbox.read("runs/1/curve.svg")).unwrap();
    assert!(second.contains("Mean nibbles: ga, population 20") && second.as_bytes() != first);
}
