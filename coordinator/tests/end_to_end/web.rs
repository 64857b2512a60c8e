//! The web page, replays and reports.

use fantoccini::Locator::{Css, LinkText};
use fantoccini::key::Key;
use rustix::process::Signal;

use crate::browser::Browser;
use crate::farm::{Farm, run, start};

#[tokio::test]
async fn an_open_page_follows_an_experiment_to_its_verdict() {
    let farm = Farm::new();
    let browser = Browser::start().await;
    let (_database, _) = farm.start_database();
    let site = format!("http://{}/", farm.address);
    let experiment = |games: u32| {
        let running = start(&mut farm.experiment(&format!(
            "--games {games} --verify-games 300 --local-workers 0 --json"
        )));
        running.wait_for_log("listening on");
        running
    };
    // While `serve` runs, no request fails. The end of this test covers a coordinator that exits.
    let server = farm.serve("--local-workers 0");
    let running = start(&mut farm.experiment("--games 600 --verify-games 300 --json"));
    running.wait_for_log("follows");
    browser.open(&site).await;
    browser.wait_for_text("main", "waiting for workers").await;
    browser.click(LinkText("quick")).await;
    browser.wait_for_text("#verdict", "No verdict yet").await;
    browser.run("window.isSamePage = true").await;

    let worker = start(&mut farm.worker("w"));
    browser.wait_for_text("#verdict", "confidence").await;
    browser.assert_no_errors_or_other_requests(&[&site]).await;
    assert_eq!(browser.run("return window.isSamePage").await, true);
    let result = running.wait().json();
    let answer = format!(
        "{} {} Elo",
        result["verdict"].as_str().unwrap(),
        tunefarm_tuning::stats::Elo(result["elo"].as_f64().unwrap())
    );
    assert_eq!(browser.texts(".headline").await, [answer.as_str()]);
    assert_eq!(browser.texts(".cards h3").await.len(), 3);
    assert_eq!(browser.texts("#results tbody tr").await.len(), 4);

    browser
        .run("navigator.clipboard.writeText = async text => { window.copied = text }")
        .await;
    browser.click(Css("button[data-copy*=constexpr]")).await;
    assert_eq!(
        browser.run("return window.copied").await,
        farm.run("best quick --format cpp").ok().trim_end()
    );

    farm.run("report quick -o report.html").ok();
    let reader = Browser::start().await;
    reader
        .open_file(&farm.folder.path().join("report.html"))
        .await;
    assert_eq!(
        (reader.texts(".headline").await, reader.texts("a").await),
        (vec![answer], vec![])
    );
    let written = reader.texts("header time").await[0].replace(" UTC", ":00");
    let written = humantime::parse_rfc3339_weak(&written).unwrap();
    assert!(written.elapsed().unwrap().as_secs() < 600);
    assert_eq!(reader.texts("form").await, [""; 0]);
    reader.assert_no_errors_or_other_requests(&["file:"]).await;

    drop(worker);
    farm.run("submit quick.toml --games 900").ok();
    browser
        .update_until("#verdict", "waiting for workers")
        .await;
    assert!(looks_live(&browser).await);
    server.stop(Signal::TERM).ok();
    browser.wait_for_text("#contact", "not running").await;
    assert!(!looks_live(&browser).await);

    let running = experiment(900);
    let page = browser.client.current_url().await.unwrap();
    for _ in 0..7 {
        let tab = browser.client.new_window(true).await.unwrap().handle;
        browser.client.switch_to_window(tab).await.unwrap();
        browser.open(page.as_str()).await;
    }
    let time_in_queue = "return fetch('healthz').then(it => it.text()).then(() => Math.max(
        ...performance.getEntries().filter(it => it.requestStart).map(it => it.requestStart - it.fetchStart)))";
    assert!(browser.run(time_in_queue).await.as_f64().unwrap() < 1000.0);
    let _worker = start(&mut farm.worker("w"));
    running.wait().ok();
    for tab in browser.client.windows().await.unwrap() {
        browser.client.switch_to_window(tab).await.unwrap();
        browser.wait_for_text("#verdict", "97.5% confidence").await;
    }
}

/// Whether the page shows a progress line or a control, or says that something is happening now.
async fn looks_live(browser: &Browser) -> bool {
    let script =
        "return [...document.querySelectorAll('.live, .control')].some(it => it.checkVisibility())
        || getComputedStyle(document.querySelector('h1 .badge'), '::before').content != '\"was \"'";
    browser.run(script).await == true
}

#[tokio::test]
async fn a_lost_game_of_each_kind_is_replayed_to_its_stored_score() {
    let farm = Farm::new();
    let browser = Browser::start().await;
    let _server = farm.serve("--moves-mb 0");
    let site = format!("http://{}/", farm.address);
    for (name, sides, games) in [
        ("olymbits", "olymbits-beam:tie_value=0.2 olymbits-beam", 180),
        ("tron", "tron-voronoi tron-alphabeta --players 4", 150),
        (
            "photosynthesis",
            "photosynthesis-duct photosynthesis-beam",
            60,
        ),
        ("bomberman", "bomberman-greedy bomberman-duct", 50),
    ] {
        farm.run(&format!(
            "compare {sides} --turn-ms 0.01 --games {games} --name {name}"
        ))
        .ok();
        browser.open(&format!("{site}experiment?name={name}")).await;
        browser.click(LinkText("lost games")).await;
        assert!(
            browser
                .texts("tbody .badge")
                .await
                .iter()
                .all(|result| result == "lost")
        );
        browser.click(Css("tbody a")).await;
        let game = browser
            .client
            .current_url()
            .await
            .unwrap()
            .query()
            .unwrap()
            .rsplit('=')
            .next()
            .unwrap()
            .to_owned();
        assert_eq!(
            farm.sql(&format!(
                "SELECT has_moves FROM game_list WHERE game_id = {game}"
            )),
            ["f"],
            "it comes from the seed"
        );

        let board = async || {
            browser
                .run("return [...board.querySelectorAll('g > *')].map(it => it.outerHTML).sort()")
                .await
        };
        let first = board().await;
        browser.click(Css("#forward")).await;
        browser
            .press(&format!("{0}{0}{1}", Key::Right, Key::Left))
            .await;
        assert!(browser.texts("#turn").await[0].starts_with("2 / "));
        browser.click(Css("#scrub")).await;
        assert_ne!(board().await, first);
        browser
            .press(&format!("{0}{1}{1} ", Key::End, Key::Left))
            .await;
        browser.wait_for_text("#play", "Play").await;
        let scores = farm.sql(&format!(
            "SELECT score FROM game_results WHERE game_id = {game} ORDER BY seat"
        ));
        assert_eq!(browser.texts("td.score").await, scores, "{name}");
        browser.press(&Key::Home).await;
        assert_eq!(board().await, first);

        let printed = farm.run(&format!("replay {name} {game}")).ok();
        assert!(
            printed
                .trim_end()
                .ends_with(&format!("score {}", scores.last().unwrap()))
        );
        farm.run(&format!("replay {name} {game} -o game.html")).ok();
        browser
            .open_file(&farm.folder.path().join("game.html"))
            .await;
        browser.press(&Key::End).await;
        assert_eq!(browser.texts("td.score").await, scores);
    }
    browser.open(&format!("{site}workers")).await;
    browser.wait_for_text("tbody tr", "present").await;
    browser
        .assert_no_errors_or_other_requests(&[&site, "file:"])
        .await;
    farm.run("replay tron 1").fails(2, "has no game 1");
}

#[tokio::test]
async fn markup_in_names_and_on_stderr_stays_text() {
    const MARKUP: &str = "<script>document.title='run'</script><img src=//elsewhere.invalid>";
    let farm = Farm::new();
    let browser = Browser::start().await;
    let _server = farm.serve("");
    let site = format!("http://{}/", farm.address);
    farm.write(
        "bot.sh",
        format!("printf '=1+1\\033[2J%s' \"{MARKUP}\" >&2; echo '<b>$TUNE_X</b>'"),
    );
    farm.write("bot.toml", "game = 'tron'\n[bot]\nrun = 'sh bot.sh'\n[parameters]\nx = { start = 1, min = 0, max = 2 }\n[limits]\nmax_failures = 1\n[tuning]\ngames = 2\n[verify]\ngames = 2");
    let name = format!("../#&{MARKUP}");
    run(&mut farm.coordinator(["--experiment", "bot.toml", "--name", &name])).ok();

    browser.open(&site).await;
    browser.click(LinkText(&name)).await;
    for next in ["The list", "", "Experiments"] {
        assert!(browser.texts("h1").await[0].contains(&name));
        assert!(next.is_empty() || browser.texts("details pre").await[0].contains(MARKUP));
        assert_eq!(browser.texts("main :is(script, img, b)").await, [""; 0]);
        browser
            .click(if next.is_empty() {
                Css("tbody a")
            } else {
                LinkText(next)
            })
            .await;
    }
    browser.assert_no_errors_or_other_requests(&[&site]).await;

    let game = farm.sql("SELECT min(game_id) FROM game_list").remove(0);
    let printed = run(&mut farm.coordinator(["replay", &name, &game])).ok();
    assert!(printed.contains(MARKUP) && !printed.contains('\u{1b}'));
    assert!(
        farm.sql("SELECT stderr FROM game_results WHERE stderr IS NOT NULL")[0]
            .starts_with("'=1+1\\u{1b}[2J")
    );
    assert!(
        !run(&mut farm.coordinator(["report", &name]))
            .ok()
            .contains('\u{1b}')
    );
    farm.run("submit bot.toml --name long --games 1000000").ok();
    farm.run("submit bot.toml --from long")
        .fails(2, "has no verdict yet");
}

#[test]
fn another_host_name_needs_the_view_token() {
    let farm = Farm::new();
    let _server = farm.serve("--local-workers 0");
    let status = |path: &str, headers: &str| farm.get(path, headers)[9..12].to_owned();
    let address = farm.run("invite --view").ok();
    let (_, query) = address.trim().split_once('?').unwrap();
    let cookie = format!(
        "Cookie: other=1; {}\r\n",
        query.replace(
            "token",
            &format!("tunefarm{}", farm.address.rsplit(':').next().unwrap())
        )
    );
    for path in ["/", "/workers", "/metrics", "/backlog"] {
        assert_eq!(status(path, "Host: localhost:1\r\n"), "200");
        assert_eq!(status(path, "Host: localhost.example\r\n"), "403");
        assert_eq!(
            status(&format!("{path}?token=wrong"), "Host: example\r\n"),
            "403"
        );
        assert_eq!(status(path, &format!("Host: example\r\n{cookie}")), "200");
    }
    assert!(
        farm.get(&format!("/?{query}"), "Host: example\r\n")
            .contains("HttpOnly")
    );
    for path in [
        "/nowhere",
        "/experiment?name=none",
        "/games?name=none",
        "/ranking?name=none",
        "/replay?name=none&game=1",
    ] {
        assert_eq!(status(path, "Host: [::1]\r\n"), "404");
    }
    for (path, explanation) in [
        (
            "/replay?name=a&game=x",
            "`game` is `x`, but it must be a whole number.",
        ),
        (
            "/games?show=%3Cb%3E",
            "`show` is `&lt;b&gt;`, but it must be all, lost or failed.",
        ),
        ("/experiment?from=-1", "a whole number from 0"),
        ("/experiment?name=%00", "a name without control characters"),
        ("/ranking?name=a&name=b", "It gives a value twice."),
    ] {
        let response = farm.get(path, "Host: localhost\r\n");
        assert!(
            response.starts_with("HTTP/1.0 400") && response.contains(explanation),
            "{path}"
        );
    }
}
