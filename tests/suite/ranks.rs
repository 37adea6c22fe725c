//! One run, shared among the ranks of `mpirun`.

#[cfg(not(feature = "mpi"))]
#[test]
fn a_binary_without_mpi_refuses_to_be_one_of_several_ranks() {
    use crate::support::{Printed, Sandbox};

    let sandbox = Sandbox::new();
    let run = |ranks| {
        Printed::from(
            sandbox
                .command("train --config tiny.toml --steps 1")
                .env("OMPI_COMM_WORLD_SIZE", ranks)
                .output()
                .unwrap(),
        )
    };
    run("2").assert_refusal(&["2 ranks", "--features mpi"]);
    assert!(!sandbox.path("runs").exists());
    assert_eq!(run("1").code, Some(0));
}

#[test]
fn tasks_that_a_launcher_started_can_run_alone() {
    let sandbox = crate::support::Sandbox::new();
    for arguments in ["devices", "train --config tiny.toml --steps 1 --no-mpi"] {
        let output = sandbox.command(arguments).env("SLURM_STEP_NUM_TASKS", "4").output().unwrap();
        assert!(output.status.success(), "{arguments}");
    }
}

#[cfg(all(not(feature = "mpi"), target_os = "linux"))]
#[test]
fn the_tasks_of_an_srun_in_an_interactive_job_are_ranks_and_what_is_typed_there_is_not() {
    use std::process::Command;

    use crate::support::{Printed, Sandbox};

    let (sandbox, line) = (Sandbox::new(), "\"$SNAKEPIT\" train --config tiny.toml --steps 1");
    // The first has no terminal, and the second has one of its own.
    let [task, typed] =
        [&["setsid", "--wait", "sh", "-c", line][..], &["script", "-qec", line, "/dev/null"]].map(
            |words| {
                let mut command = sandbox.prepare(Command::new(words[0]));
                command.args(&words[1..]).env("SNAKEPIT", env!("CARGO_BIN_EXE_snakepit"));
                command.env("SLURM_STEP_NUM_TASKS", "4").env("SLURM_PTY_PORT", "1");
                Printed::from(command.output().unwrap())
            },
        );
    task.assert_refusal(&["4 ranks", "--no-mpi"]);
    assert_eq!(typed.code, Some(0), "{}", typed.stdout);
}

#[cfg(feature = "mpi")]
mod with_mpi {
    use std::process::Command;

    use crate::support::{Printed, Running, Sandbox, has_adapter, tiny, wait_until};

    const TRAIN: &str = "train --config tiny.toml --population 301 --threads 1 --json";

    /// Starts one rank for each list of arguments, on this host alone.
    fn mpirun(sandbox: &Sandbox, ranks: &[&str]) -> Running {
        let mut command = sandbox.prepare(Command::new("mpirun"));
        command.args("--allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo".split(' '));
        for (rank, arguments) in ranks.iter().enumerate() {
            command
                .args((rank > 0).then_some(":"))
                .args(["-n", "1", env!("CARGO_BIN_EXE_snakepit")])
                .args(arguments.split(' '));
        }
        command.spawn().unwrap().into()
    }

    fn ok(sandbox: &Sandbox, ranks: &[&str]) -> Printed {
        let printed = mpirun(sandbox, ranks).wait();
        assert_eq!(printed.code, Some(0), "{}", printed.stderr);
        printed
    }

    #[test]
    fn any_number_of_ranks_on_any_backends_breed_one_champion() {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!("{TRAIN} --steps 200k --out alone"));
        let mut jobs = vec![vec!["cpu"], vec!["cpu"; 2], vec!["cpu"; 3]];
        jobs.extend(has_adapter().then(|| vec!["gpu-resident", "cpu", "gpu"]));
        for (job, backends) in jobs.iter().enumerate() {
            let ranks: Vec<_> = backends
                .iter()
                .map(|backend| format!("{TRAIN} --steps 200k --out {job} --backend {backend}"))
                .collect();
            let printed = ok(&sandbox, &ranks.iter().map(String::as_str).collect::<Vec<_>>());
            assert_eq!(printed.json()["ranks"], backends.len(), "one rank prints the result");
            assert_eq!(printed.stderr.matches("Backend").count(), backends.len());
            assert!(
                backends.iter().all(|backend| printed.stderr.contains(&format!(": {backend} (")))
            );
            assert_eq!(sandbox.fingerprint(&job.to_string()), sandbox.fingerprint("alone"));
        }
        let eval = "eval alone --episodes 101 --json";
        assert_eq!(ok(&sandbox, &[eval; 3]).stdout, sandbox.ok(eval).stdout);
    }

    #[test]
    fn ranks_share_es_and_neat_in_any_world() {
        let duels =
            "--world tank --algorithm es --seed 1 --set tank.opponent=['fire','tank:random']";
        for flags in [tiny("--algorithm es"), tiny("--algorithm neat"), duels.into()] {
            let sandbox = Sandbox::new();
            let train = format!("train {flags} --population 301 --threads 1 --steps 200k --out");
            sandbox.ok(&format!("{train} alone"));
            ok(&sandbox, &[&*format!("{train} shared"); 3]);
            assert_eq!(sandbox.fingerprint("shared"), sandbox.fingerprint("alone"));
        }
    }

    #[test]
    fn a_killed_rank_ends_the_job_and_the_run_resumes_on_other_ranks() {
        let sandbox = Sandbox::new();
        // Generations long enough that saves and stops fall inside them.
        let start = "train --config tiny.toml --population 200000 --threads 1 --backend cpu --out run --steps 1T";
        let job = mpirun(&sandbox, &[start; 3]);
        wait_until("a generation is saved", || sandbox.path("run/champion.dna").exists());
        assert!(
            Command::new("pkill")
                .args(["-KILL", "--newest", "--parent", &job.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
        assert_ne!(job.wait().code, Some(0));

        for ranks in [2, 1, 3] {
            wait_until("the last job has let go", || {
                std::fs::File::open(sandbox.path("run/.lock")).unwrap().try_lock().is_ok()
            });
            ok(&sandbox, &vec!["train --resume run --time 300ms"; ranks]);
        }
        let steps: u64 = sandbox.fingerprint("run").1.last().unwrap()[1].parse().unwrap();
        ok(&sandbox, &[&*format!("train --resume run --steps {}", steps + 1); 2]);
        sandbox.ok("train --config run/config.toml --out alone --threads 2");
        assert_eq!(sandbox.fingerprint("run"), sandbox.fingerprint("alone"));
    }

    #[test]
    fn a_refusal_on_any_rank_ends_the_job() {
        let sandbox = Sandbox::new();
        mpirun(&sandbox, &["train --algorithm classic"; 2])
            .wait()
            .assert_refusal(&["`classic` cannot run on several"]);
        assert!(!sandbox.path("runs").exists());
        mpirun(&sandbox, &[TRAIN, "train --adapter voodoo"]).wait().assert_refusal(&["adapter"]);
    }
}
