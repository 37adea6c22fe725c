//! Bad input gets an error that names the cause, and nothing is overwritten.

use std::fs;

use crate::support::{Sandbox, wait_until};

const TINY: &str = "train --config tiny.toml --population 20 --steps 10k --backend cpu";

fn with_a_run() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{TINY} --out run"));
    sandbox
}

#[test]
fn a_bad_config_names_the_key_and_the_line_or_range() {
    let sandbox = Sandbox::new();
    let cases: [(&[u8], &[&str]); 15] = [
        (b"seed = 1\npopulaton = 5", &["populaton", "line 2", "population"]),
        (b"[rules]\n\nsihgt = 5", &["sihgt", "line 3"]),
        (b"[rules]\nsight = 9000", &["rules.sight", "9000", "50 to 6000"]),
        (b"[rules]\nspeed = nan", &["rules.speed", "0.5 to 20"]),
        (b"[rules]\nwidth = -1", &["width", "line 2"]),
        (
            b"[ga]\nselection = { kind = 'truncation', share = 1.5 }",
            &["ga.selection.share", "0 to 1"],
        ),
        (b"[ga]\nselection = { kind = 'lottery' }", &["lottery", "tournament", "line 2"]),
        (b"[ga]\ncrossover = { kind = 'uniform', rate = 1 }", &["rate", "line 2"]),
        (b"[classic]\nmutation = { kind = 'bit-flip', rate = 'high' }", &["over_best", "line 2"]),
        (b"[es]\nsigma = 0", &["es.sigma", "1 to 128"]),
        (b"[classic]\nsnakes_per_arena = 0", &["classic.snakes_per_arena", "1 to 256"]),
        (b"steps = \"lots\"", &["line 1", "lots", "64M"]),
        (b"algorithm = \"magic\"", &["magic", "classic"]),
        (b"\xff\xfes\0e\0e\0d\0", &["UTF-8"]),
        (&[b'#'; 2 << 20], &["at most 1048576 bytes"]),
    ];
    for (config, mentions) in cases {
        sandbox.write("bad.toml", config);
        sandbox.refuses("train --config bad.toml", &[mentions, &["bad.toml"]].concat());
    }
    sandbox.refuses("train --config missing.toml", &["missing.toml"]);
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn bad_flags_are_refused() {
    let sandbox = with_a_run();
    sandbox.refuses("train --population 0", &["population", "1 to 16777216"]);
    sandbox.refuses("train --population 99999999999", &["population", "1 to 16777216"]);
    sandbox.refuses("train --threads 0", &["threads", "1 to 1024"]);
    sandbox.refuses("train --steps 12X", &["12X"]);
    sandbox.refuses("train --time never", &["never"]);
    sandbox.refuses("train --backend cpu --adapter 0", &["adapter", "cpu"]);
    sandbox
        .refuses("train --backend gpu-resident --algorithm classic", &["gpu-resident", "classic"]);
    sandbox.refuses("train --resume run --seed 2", &["--resume", "--seed"]);
    sandbox.refuses("eval run --episodes 0", &["episodes", "1 to"]);
    let foreign = if cfg!(target_arch = "aarch64") { "avx2" } else { "neon" };
    sandbox.refuses(&format!("train --simd {foreign}"), &[foreign]);
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn a_population_too_large_for_memory_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "huge.toml",
        "[rules]\nmax_length = 1024\nnibbles = 256\n[classic]\nsnakes_per_arena = 1",
    );
    sandbox.refuses(
        "train --config huge.toml --algorithm classic --population 16777216",
        &["needs about", "GiB", "available"],
    );
    assert!(!sandbox.path("runs").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn input_past_a_limit_is_refused_under_a_memory_cap() {
    let sandbox = with_a_run();
    sandbox.write("liar.genome", "NEAT_GENOME v1\nfitness 0\nnodes 4000000000\nN 0 0 0");
    sandbox.write("wide.toml", "rules.width = 4000000000");
    sandbox.write("board.toml", "grid = { width = 60000, height = 60000 }");
    let mut header = sandbox.read("run/checkpoint.bin")[..24].to_vec();
    header[16..].copy_from_slice(&((2u64 << 30) - 24).to_le_bytes());
    sandbox.write("run/checkpoint.bin", header);
    for name in ["big.dna", "big.genome", "big.onnx", "big.toml", "run/checkpoint.bin"] {
        let file = fs::File::options().append(true).create(true).open(sandbox.path(name));
        file.unwrap().set_len(2 << 30).unwrap();
    }
    for (arguments, mention) in [
        ("train --algorithm classic --population 400000", "needs about"),
        ("train --algorithm neat --population 100000", "needs about"),
        ("train --population 16777217", "1 to 16777216"),
        ("train --config wide.toml", "200 to 16000"),
        ("train --config board.toml", "4 to 32"),
        ("train --config big.toml", "at most"),
        ("train --resume run", "needs about"),
        ("eval champion --episodes 99999999999", "1 to"),
        ("eval liar.genome", "end of the file"),
        ("eval big.dna", "at most"),
        ("eval big.genome", "at most"),
        ("eval big.onnx", "at most"),
    ] {
        let mut capped = sandbox.prepare(std::process::Command::new("sh"));
        let line = format!("ulimit -v 1000000; exec \"$0\" {arguments} --backend cpu --threads 1");
        capped.args(["-c", &line, env!("CARGO_BIN_EXE_snakepit")]);
        crate::support::Printed::from(capped.output().unwrap()).assert_refusal(&[mention]);
    }
}

#[test]
fn a_bad_model_says_what_was_expected_and_found() {
    let sandbox = Sandbox::new();
    for size in [0, 1090, 1092, 70_000] {
        sandbox.write("bad.dna", vec![7; size]);
        sandbox.refuses("eval bad.dna", &["bad.dna", "1091 bytes", &format!("found {size}")]);
    }
    sandbox.refuses("eval missing.dna", &["missing.dna"]);
    sandbox.refuses("eval .", &["run folder", "champion"]);
}

#[test]
fn a_bad_checkpoint_says_what_was_expected_and_found() {
    let sandbox = with_a_run();
    let good = sandbox.read("run/checkpoint.bin");
    let with_byte_flipped =
        |index: usize| [&good[..index], &[!good[index]], &good[index + 1..]].concat();
    let cases = [
        (Vec::new(), "only 0 bytes"),
        (good[..good.len() / 2].into(), "cut short"),
        (b"\x89PNG and a good many more bytes".into(), "PNG"),
        (with_byte_flipped(8), "version 3"),
        (with_byte_flipped(23), "cut short or damaged"),
        (with_byte_flipped(good.len() / 2), "checksum"),
    ];
    for (checkpoint, mention) in cases {
        sandbox.write("run/checkpoint.bin", checkpoint);
        let before = sandbox.files("run");
        sandbox.refuses("train --resume run", &["checkpoint.bin", "expected", "found", mention]);
        assert_eq!(sandbox.files("run"), before);
    }
    sandbox.refuses("train --resume nowhere", &["nowhere", "no such folder"]);
}

#[test]
fn nothing_in_the_out_folder_is_overwritten() {
    let sandbox = with_a_run();
    fs::create_dir(sandbox.path("mine")).unwrap();
    sandbox.write("mine/config.toml", "precious");
    for (folder, mention) in [("run", "already holds a run"), ("mine", "config.toml")] {
        let before = sandbox.files(folder);
        sandbox.refuses(&format!("{TINY} --out {folder}"), &[folder, mention]);
        assert_eq!(sandbox.files(folder), before);
    }
    sandbox.refuses(&format!("{TINY} --out tiny.toml"), &["cannot create tiny.toml"]);
}

#[test]
fn an_edited_config_is_neither_ignored_nor_overwritten() {
    let sandbox = with_a_run();
    let config = String::from_utf8(sandbox.read("run/config.toml")).unwrap();
    sandbox.write("run/config.toml", config.replace("width = 500", "width = 600"));
    let before = sandbox.files("run");
    sandbox.refuses("train --resume run --steps 1M", &["config.toml", "changed"]);
    assert_eq!(sandbox.files("run"), before);
}

#[test]
fn a_run_that_another_process_is_writing_is_refused() {
    let sandbox = Sandbox::new();
    let _writer = sandbox.spawn("train --config tiny.toml --steps 1T --threads 1 --out busy");
    wait_until("the run exists", || sandbox.path("busy/checkpoint.bin").exists());
    sandbox.refuses("train --resume busy", &["busy", "another process"]);
    sandbox.refuses(&format!("{TINY} --out busy"), &["busy"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_leaves_the_last_checkpoint_whole() {
    let sandbox = with_a_run();
    let before = sandbox.files("run");
    std::os::unix::fs::symlink("/dev/full", sandbox.path("run/checkpoint.bin.tmp")).unwrap();
    sandbox.refuses(
        "train --resume run --steps 50k",
        &["cannot write run/checkpoint.bin", "No space left"],
    );
    assert_eq!(sandbox.files("run"), before);
    sandbox.ok("train --resume run --steps 50k");
}

#[cfg(unix)]
#[test]
fn a_read_only_folder_is_named() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    use crate::support::Printed;

    let sandbox = with_a_run();
    let before = sandbox.files("run");
    let set_mode = |name, mode| {
        fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(mode)).unwrap()
    };
    set_mode("run", 0o555);
    // Root may write anywhere, so it runs a copy of the binary as another user.
    set_mode(".", 0o755);
    assert!(
        std::process::Command::new("cp")
            .arg(env!("CARGO_BIN_EXE_snakepit"))
            .arg(sandbox.path("copy"))
            .status()
            .unwrap()
            .success()
    );
    let mut command = std::process::Command::new(sandbox.path("copy"));
    command.args(["train", "--resume", "run", "--steps", "50k"]).current_dir(sandbox.path("."));
    if fs::metadata(sandbox.path("run")).unwrap().uid() == 0 {
        command.uid(65_534);
    }
    Printed::from(command.output().unwrap()).assert_refusal(&[
        "cannot write",
        "run",
        "Permission denied",
    ]);
    assert_eq!(sandbox.files("run"), before);
    set_mode("run", 0o755);
}
