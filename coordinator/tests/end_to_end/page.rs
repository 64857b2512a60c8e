//! What the page says about values, scores, failures and workers, in a real browser.

use fantoccini::Locator::{Css, LinkText};
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::farm::{Farm, run, start, worker_binary};

/// Its start value is far from the best, so that a few games show a gain.
const HELD_OUT: &str = r#"
game = "tron"
[bot]
builtin = "tron-alphabeta"
[parameters]
rival_distance = { start = 35, min = -40, max = 40 }
endgame = { type = "bool" }
[opponents]
holdout = ["tron-floodfill"]
[clock]
turn_ms = 0.005
"#;

/// Asserts that the column Use, the copied text and the terminal have the same values. Returns the result.
async fn assert_copy_gives_the_column_use(farm: &Farm, browser: &Browser) -> Value {
    let result = farm.run("best tron --format json").json();
    browser
        .run("navigator.clipboard.writeText = async text => { window.copied = text }")
        .await;
    browser.click(Css("button[data-copy*=constexpr]")).await;
    let code = farm.run("best tron --format cpp").ok();
    assert_eq!(browser.run("return window.copied").await, code.trim_end());
    let shown = browser.texts("#values [data-heading=Use]").await;
    let values = result["values"].as_object().unwrap();
    assert_eq!(shown.len(), values.len());
    for (shown, value) in shown.iter().zip(values.values()) {
        match shown.parse::<f64>().ok().zip(value.as_f64()) {
            Some((shown, value)) => assert!((shown - value).abs() <= 1e-3 * value.abs()),
            None => assert_eq!(*shown, value.to_string()),
        }
    }
    result
}

#[tokio::test]
async fn the_page_has_the_values_and_the_scores_of_the_terminal() {
    let farm = Farm::new();
    farm.write("tron.toml", HELD_OUT);
    let _server = farm.serve("--local-workers 0");
    farm.run("submit tron.toml --games 600 --verify-games 200 --in-flight 8")
        .ok();
    let site = format!("http://{}/", farm.address);
    let browser = Browser::start().await;
    browser.open(&format!("{site}experiment?name=tron")).await;
    browser.update_until("#values", "start values").await;
    browser
        .run("getSelection().selectAllChildren(document.querySelector('#values td'))")
        .await;

    let _twins = [(); 2].map(|()| start(&mut farm.worker("twin")));
    browser.update_until("#verdict", "confidence").await;
    browser.update_until("h1", "finished").await;
    assert_eq!(
        browser.run("return getSelection().toString()").await,
        "rival_distance"
    );
    let verified = assert_copy_gives_the_column_use(&farm, &browser).await;
    assert_ne!(verified["values"], verified["start"]);

    let held_out = &verified["verification_details"][0];
    let [tuned, start] = ["tuned_score", "start_score"]
        .map(|key| format!("{:.1}%", 100.0 * held_out[key].as_f64().unwrap()));
    let printed = farm.run("best tron").ok();
    assert!(printed.contains(&format!("scored {tuned}, and the start vector {start}")));
    let scores = browser.texts("#verification [data-heading=Scores]").await;
    assert_eq!(scores[1], format!("tuned {tuned}, start {start}"));
    let results = browser.texts("#results").await.remove(0);
    assert!(
        results.contains("latest 200 games") && !results.contains("floodfill"),
        "{results}"
    );

    let gain = browser.texts("#gain p").await;
    let estimate = gain[0]
        .split("and at ")
        .nth(1)
        .unwrap()
        .split(' ')
        .next()
        .unwrap();
    let estimate: f64 = estimate.parse().unwrap();
    assert!(0.0 < estimate && estimate <= verified["elo"].as_f64().unwrap() + 0.05);
    assert!(gain[1].contains("from the tuning games, and not a verdict"));
    let choice = ".cards .card:nth-child(2)";
    let names = json!(["false", "true"]);
    assert_eq!(
        json!(browser.texts(&format!("{choice} .y-label")).await),
        names
    );
    assert_eq!(
        json!(
            browser
                .texts(&format!("{choice} .choices span:not(.number)"))
                .await
        ),
        names
    );
    let ticks = browser
        .texts(".cards .card:first-child figure:last-child .y-label")
        .await;
    assert!(
        ticks.len() > 1
            && ticks
                .iter()
                .all(|it| it.parse::<f64>().unwrap().abs() <= 200.0)
    );

    // While tuning goes on, the values to use stay the verified ones.
    browser
        .run("document.querySelector('[data-action=tune] input').value = 30000")
        .await;
    browser.use_control("tune").await;
    browser
        .update_until("#values", "as verified after 600 games")
        .await;
    browser.use_control("pause").await;
    browser.update_until("h1", "paused").await;
    let later = assert_copy_gives_the_column_use(&farm, &browser).await;
    assert_eq!(later["values"], verified["values"]);
    assert_ne!(later["values"], later["tuned"]);

    browser.click(LinkText("Workers")).await;
    browser
        .update_until("#warnings", "another worker has the same name")
        .await;
    assert_eq!(
        browser.texts("tbody td:first-child").await,
        ["twin", "twin"]
    );

    let pages = ["", "workers", "experiment?name=tron", "games?name=tron"];
    browser
        .assert_fits_a_phone(&pages.map(|page| format!("{site}{page}")))
        .await;
    browser.assert_no_errors_or_other_requests(&[&site]).await;
}

#[tokio::test]
async fn the_page_shows_why_a_bot_does_not_compile_or_crashes() {
    let farm = Farm::new();
    let _server = farm.serve("--local-workers 0");
    let site = format!("http://{}/", farm.address);
    let browser = Browser::start().await;

    farm.write("steady.sh", "while read line; do echo UP; done");
    farm.write(
        "crashing.sh",
        "seq 60 >&2; printf '\\033[31mout of range\\033[0m\\n' >&2; exit 3",
    );
    let referee = format!(
        "{} referee tron --margin-ms 5000",
        worker_binary().display()
    );
    let mut compare = farm.coordinator([
        "compare",
        "sh crashing.sh",
        "sh steady.sh",
        "--referee",
        &referee,
    ]);
    compare.args(
        "--protocol brutaltester --players 2 --name c --set limits.max_failures=1 --set sandbox.read=[\"/usr/share\"] --games 100000"
            .split(' '),
    );
    let comparing = start(&mut compare);
    farm.wait_for_rows("SELECT phase_goal FROM experiment_progress", &["100000"]);
    // This is how a comparison is stored until the coordinator has loaded it.
    farm.sql("UPDATE tunefarm_data.progress SET goal = 0");
    browser.open(&format!("{site}experiment?name=c")).await;
    assert_eq!(
        browser.texts("#verdict .live").await,
        ["waiting for workers"]
    );

    let mut worker = farm.worker("w");
    let _worker = start(worker.args(["--allow-programs", "--no-sandbox"]));
    browser
        .update_until("#failures summary", "A (sh crashing.sh) failed in")
        .await;
    assert!(browser.texts("#failures pre").await[0].ends_with(" out of range"));
    let is_at_end = "window.box = document.querySelector('.stderr');
        return box.scrollHeight > 2 * box.clientHeight
            && box.firstChild.getBoundingClientRect().bottom <= box.getBoundingClientRect().bottom + 1";
    assert_eq!(browser.run(is_at_end).await, true);
    browser.run("box.scrollTop = -100").await;
    browser
        .run("document.querySelector('#failures p').firstChild.data = 'out of date'")
        .await;
    farm.wait_for_games("c", farm.games("c") + 2);
    browser.update_until("#failures p", "A bot failed in").await;
    assert_eq!(
        browser.run("return box.isConnected && box.scrollTop").await,
        -100
    );
    browser
        .wait_for_text("section", "lets its programs read /usr/share")
        .await;
    let headings = browser.texts("#results th").await;
    assert_eq!(
        headings[1..3],
        ["Score of sh crashing.sh", "Score of sh steady.sh"]
    );
    let sandbox = browser.texts("#workers [data-heading=Sandbox]").await;
    assert_eq!(sandbox, ["none --no-sandbox was given"]);

    farm.wait_for_games("c", 12);
    farm.run("cancel c").ok();
    drop(comparing);
    browser.click(LinkText("The list")).await;
    let stderrs = browser.texts("#failures .stderr").await;
    assert!(stderrs.len() >= 12 && stderrs.iter().all(|it| it.ends_with(" out of range")));
    assert_eq!(stderrs.len(), browser.texts("tbody tr").await.len());
    assert!(browser.texts("tbody tr").await[0].contains("sh steady.sh"));

    farm.write(
        "broken.cpp",
        "const int W = 1; // tune 0..5\nint main() { return missing; }",
    );
    farm.write("broken.toml", "game = 'tron'\n[bot]\nsource = 'broken.cpp'");
    run(&mut farm.coordinator(["submit", "broken.toml"])).ok();
    browser.open(&site).await;
    browser.update_until(".row .badge", "cannot run").await;
    assert!(browser.texts(".row pre").await[0].contains("was not declared"));
    browser.click(LinkText("broken")).await;
    let verdict = browser.texts("#verdict").await.remove(0);
    assert!(
        verdict.contains("was not declared") && !verdict.contains("waiting"),
        "{verdict}"
    );

    let pages = [
        "",
        "workers",
        "experiment?name=c",
        "experiment?name=broken",
        "games?name=c&show=failed",
    ];
    browser
        .assert_fits_a_phone(&pages.map(|page| format!("{site}{page}")))
        .await;
    browser.assert_no_errors_or_other_requests(&[&site]).await;
}
