//! `coordinator rank`

use fantoccini::Locator::LinkText;
use rustix::process::Signal;
use serde_json::{Value, json};
use tunefarm_tuning::stats::Elo;

use crate::browser::Browser;
use crate::farm::{Farm, run, start};
use crate::programs::DUEL;

fn column(result: &Value, key: &str) -> Vec<Value> {
    let bots = result["bots"].as_array().unwrap().iter();
    bots.map(|bot| bot[key].clone()).collect()
}

#[tokio::test]
async fn a_ranking_of_two_to_four_players_resumes_grows_and_is_shown_everywhere() {
    let farm = Farm::new();
    let (_database, _) = farm.start_database();
    let rank = |name: &str| {
        farm.listening(&format!(
            "rank tron-random tron-voronoi tron-floodfill --players 2,3,4 --turn-ms 0.005 --games 180 --json --name {name}"
        ))
    };
    let interrupted = start(&mut rank("mine"));
    farm.wait_for_rows("SELECT count(elo) > 0 FROM ranking_bots", &["t"]);
    interrupted
        .stop(Signal::INT)
        .fails(130, "the same command resumes");
    assert_eq!(farm.sql("SELECT state FROM ranking_status"), ["stopped"]);
    let result = run(&mut rank("mine")).json();
    assert_eq!(
        column(&result, "bot"),
        ["tron-voronoi", "tron-floodfill", "tron-random"]
    );
    assert!(
        result["state"] == "finished" && result["games"] == 182,
        "{result}"
    );
    assert_eq!(farm.count("SELECT count(*) FROM game_list"), 182);
    let trials = "SELECT players, count(DISTINCT seed) FROM game_results GROUP BY 1 ORDER BY 1";
    assert_eq!(farm.sql(trials), ["2,13", "3,13", "4,13"]);

    // Under another coordinator, and without the interruption, the result is the same.
    let server = farm.serve("--on-finish echo>>ended");
    let again = run(&mut rank("again")).json();
    assert_eq!(
        (&again["bots"], &again["pairs"]),
        (&result["bots"], &result["pairs"])
    );
    farm.run("delete again --yes").ok();

    let site = format!("http://{}/", farm.address);
    let browser = Browser::start().await;
    browser.open(&site).await;
    assert_eq!(browser.texts("h2 a").await, ["mine"]);
    browser.click(LinkText("mine")).await;
    let grown = farm
        .run("rank tron-alphabeta --name MINE --games 56 --json")
        .json();
    assert_eq!(farm.count("SELECT count(*) FROM game_list"), 182 + 56);
    assert!(column(&grown, "bot").contains(&json!("tron-alphabeta")));
    browser.update_until("#verdict", "238 games").await;
    browser.update_until("h1", "finished").await;
    let elos = column(&grown, "elo").into_iter();
    let elos: Vec<String> = elos
        .map(|it| Elo(it.as_f64().unwrap()).to_string())
        .collect();
    assert_eq!(browser.texts("#ratings [data-heading=Elo]").await, elos);
    let printed = farm.run("rank --name mine").ok();
    assert!(elos.iter().all(|elo| printed.contains(elo)), "{printed}");
    let sums = "SELECT round(sum(chance_best)::numeric, 6), sum(games), (SELECT sum(games) FROM ranking_pairs) FROM ranking_bots";
    assert_eq!(farm.sql(sums), ["1.000000,476,476"]);
    browser
        .assert_fits_a_phone(&[site.clone(), format!("{site}ranking?name=mine")])
        .await;
    browser.assert_no_errors_or_other_requests(&[&site]).await;

    let status = farm.run("status").ok();
    assert!(
        status.lines().count() == 2 && status.contains("mine"),
        "{status}"
    );
    assert_eq!(farm.run("status --json").json(), json!([]));
    for (arguments, cause) in [
        (
            "--name mine --turn-ms 1",
            "clock.turn_ms: 0.005 stored, 1.0 now",
        ),
        ("olymbits-beam --name mine", "plays olymbits, not tron"),
        ("--name mind", "did you mean `mine`?"),
        (
            "--name mine --remove tron-radom",
            "did you mean `tron-random`?",
        ),
        ("tron-maxn", "takes 2 to 100 bots"),
        ("tron-maxn tron-maxn", "are the same bot"),
        ("tron-maxn tron-random --elo1 5", "no sequential test"),
    ] {
        farm.run(&format!("rank {arguments}")).fails(2, cause);
    }
    browser.use_control("delete_ranking").await;
    farm.wait_for_rows("SELECT count(*) FROM game_list", &["0"]);
    server.stop(Signal::TERM).ok();
    assert!(!farm.folder.path().join("ended").exists());
}

#[test]
fn programs_are_built_once_and_a_version_can_be_edited_or_removed() {
    let farm = Farm::new();
    let (_database, _) = farm.start_database();
    farm.write("duel.sh", DUEL);
    for (name, guess) in [("far.sh", 20), ("near.sh", 60)] {
        farm.write(name, format!("echo {guess}"));
    }
    farm.write("crashing.sh", "echo 'no such map' >&2; exit 1");
    let rank = |arguments: &[&str]| run(farm.listening("rank --name duel --json").args(arguments));
    let referee = "sh duel.sh {SEED} {PLAYERS}";
    let first = [
        "sh far.sh",
        "sh near.sh",
        "--protocol",
        "cgarena",
        "--referee",
        referee,
    ];
    let result = rank(&[&first[..], &["--players", "2", "--games", "12"]].concat()).json();
    assert_eq!(column(&result, "bot"), ["sh near.sh", "sh far.sh"]);
    assert!(farm.count("SELECT count(*) FROM ranking_matches") > 1);
    let builds = std::fs::read_dir(farm.data_dir().join("cache/builds")).unwrap();
    assert_eq!(
        builds
            .filter(|it| it.as_ref().unwrap().path().is_dir())
            .count(),
        3
    );

    // The stored referee and the stored bots need their files no more.
    std::fs::remove_dir_all(farm.data_dir().join("cache")).unwrap();
    farm.write("duel.sh", "exit 1");
    farm.write("broken.cpp", "int main() { return missing; }");
    rank(&["broken.cpp"]).fails(2, "was not declared");
    farm.write("near.sh", "echo 69");
    let log = rank(&["sh near.sh", "sh crashing.sh", "--games", "12"]).fails(1, "no such map");
    assert!(
        log.contains("sh crashing.sh (side") && log.contains("--remove"),
        "{log}"
    );
    assert_eq!(farm.sql("SELECT state FROM ranking_status"), ["failed"]);
    let result = rank(&["--remove", "sh crashing.sh"]).json();
    assert_eq!(
        column(&result, "bot"),
        ["sh near.sh@2", "sh near.sh", "sh far.sh"]
    );

    farm.run("delete duel --yes").ok();
    let rows = "SELECT (SELECT count(*) FROM tunefarm_data.files), (SELECT count(*) FROM experiment_status)";
    assert_eq!(farm.sql(rows), ["0,0"]);
}
