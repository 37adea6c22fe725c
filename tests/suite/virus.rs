//! The virus game: its balance, its champion and its settings.

use crate::support::Sandbox;

fn wins(sandbox: &Sandbox, arguments: &str) -> f64 {
    sandbox.ok(&format!("eval {arguments} --json")).json()["wins"].as_f64().unwrap()
}

#[test]
fn on_hard_greed_wins_about_a_third_and_the_champion_most_but_only_with_both_skills() {
    let sandbox = Sandbox::new();
    let (greedy, champion) = (wins(&sandbox, "virus:greedy"), wins(&sandbox, "champion-virus"));
    assert!((0.25..0.45).contains(&greedy) && champion > 0.85, "{greedy}, {champion}");
    for skill in ["mutate", "disguise"] {
        let without = wins(&sandbox, &format!("champion-virus --set virus.{skill}=false"));
        assert!(without < champion - 0.01, "{without} without {skill}, {champion} with it");
    }
}

#[test]
fn each_setting_takes_effect_or_is_refused_by_name() {
    let sandbox = Sandbox::new();
    let greedy =
        |setting| wins(&sandbox, &format!("virus:greedy --episodes 200 --set virus.{setting}"));
    let usual = greedy("difficulty=hard");
    assert_eq!(greedy("defenders=0"), 1.0);
    assert!(greedy("speed=0") > usual + 0.2 && greedy("generations=[50,50,50,50]") < usual - 0.2);
    for setting in [
        "defenders=101",
        "speed=nan",
        "alert=0",
        "generations=[3,2,1,0]",
        "generations=[1]",
        "difficulty=easy",
    ] {
        let key = setting.split('=').next().unwrap();
        sandbox.refuses(&format!("eval virus:greedy --set virus.{setting}"), &[key]);
    }
}
