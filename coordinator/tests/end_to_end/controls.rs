//! The controls of the web page, and who may use them.

use std::io::{self, Write};
use std::net::TcpStream;
use std::process::Command;

use fantoccini::Locator::LinkText;

use crate::browser::Browser;
use crate::farm::{ADMIN_TOKEN, Farm, coordinator_binary, run, start, wait_for};

const STATES: &str = "SELECT state FROM experiment_status";
const PAUSE: &str = r#"{"action":"pause","name":"quick"}"#;
/// This is set for a test that has been started again in a network namespace of its own.
const IN_NAMESPACE: &str = "TUNEFARM_TEST_IN_NAMESPACE";

/// Returns the status and the body of the response. Each of `headers` ends with CRLF.
fn post(farm: &Farm, headers: &str, body: &str) -> (u16, String) {
    let mut stream = TcpStream::connect(&farm.address).unwrap();
    let content = format!(
        "Content-Type: application/json\r\nContent-Length: {}",
        body.len()
    );
    let request = format!("POST /control HTTP/1.0\r\n{headers}{content}\r\n\r\n{body}");
    stream.write_all(request.as_bytes()).unwrap();
    let response = io::read_to_string(stream).unwrap();
    let (_, body) = response.split_once("\r\n\r\n").unwrap();
    (response[9..12].parse().unwrap(), body.to_owned())
}

#[tokio::test]
async fn the_controls_work_from_the_page_and_not_from_another_site() {
    let farm = Farm::new();
    let _server = farm.serve("--local-workers 0");
    farm.run("submit quick.toml --games 6 --verify-games 6")
        .ok();
    let view = farm.run("invite --view").ok();
    let (_, view_token) = view.trim().split_once("token=").unwrap();
    let own = "Host: localhost\r\ntunefarm-control: true\r\n";
    let remote = |token: &str| {
        format!("Host: example\r\ntunefarm-control: true\r\nAuthorization: Bearer {token}\r\n")
    };
    for headers in [
        "Host: localhost\r\n".to_owned(),
        format!("{own}Sec-Fetch-Site: same-site\r\n"),
        format!("{own}X-Forwarded-For: 192.0.2.1\r\n"),
        remote("wrong"),
        remote(view_token),
    ] {
        assert_eq!(post(&farm, &headers, PAUSE).0, 403, "{headers}");
    }
    for (body, cause) in [
        (
            r#"{"action":"pause","name":"none"}"#,
            "there is no experiment `none`",
        ),
        (
            r#"{"action":"tune","name":"quick","games":6}"#,
            "more than the present 6 games",
        ),
        (
            r#"{"action":"tune","name":"quick","games":999999999999}"#,
            "out of range",
        ),
        (
            r#"{"action":"verify","name":"quick","games":-1}"#,
            "a whole number for `games`",
        ),
        (r#"{"action":"quarantine","name":"none"}"#, "unknown worker"),
    ] {
        let (status, message) = post(&farm, own, body);
        assert!(
            status == 400 && message.contains(cause),
            "{status} {message}"
        );
    }

    // For a browser, the same port under another host name is another site.
    let browser = Browser::start().await;
    let site = format!("http://{}/", farm.address);
    browser
        .open(&(site.replace("127.0.0.1", "localhost") + "healthz"))
        .await;
    let attack = format!(
        "const headers = {{ 'content-type': 'application/json', 'tunefarm-control': 'true' }};
         const send = mode => fetch('{site}control', {{ method: 'POST', mode, headers, body: '{PAUSE}' }});
         return Promise.allSettled([send('cors'), send('no-cors')]).then(all => all.map(it => it.status).join())"
    );
    assert_eq!(browser.run(&attack).await, "rejected,fulfilled");
    assert_eq!(farm.sql(STATES), ["tuning"]);

    assert_eq!(post(&farm, &remote(ADMIN_TOKEN), PAUSE).0, 200);
    let _worker = start(&mut farm.worker("w"));
    browser.open(&format!("{site}experiment?name=quick")).await;
    browser.use_control("resume").await;
    browser.update_until("h1", "finished").await;
    browser
        .run("document.querySelector('[data-action=verify] input').value = 12")
        .await;
    browser.use_control("verify").await;
    browser
        .update_until("#verdict", "97.5% confidence, in 12 games")
        .await;

    browser
        .run("document.querySelector('[data-action=tune] input').value = 100000")
        .await;
    browser.use_control("tune").await;
    browser.update_until("#controls", "Stop tuning").await;
    farm.wait_for_games("quick", 60);
    browser.use_control("stop").await;
    browser
        .update_until("#verdict", "until it was stopped")
        .await;

    browser.use_control("quarantine").await;
    browser
        .update_until("#answer", "verdicts that still stand: quick")
        .await;
    assert!(farm.run("workers").ok().contains("quarantined"));
    browser.use_control("unquarantine").await;
    farm.wait_for_rows("SELECT quarantine IS NULL FROM worker_status", &["t"]);
    browser.use_control("delete").await;
    browser.update_until("main", "No experiments yet").await;
    assert_eq!(farm.sql(STATES), [""; 0]);
}

/// Runs a test again in a new network namespace, so that it changes nothing of this machine's network.
fn run_in_namespace(test: &str) {
    let mut command = Command::new("unshare");
    if !rustix::process::geteuid().is_root() {
        command.args(["--user", "--map-current-user", "--keep-caps"]);
    }
    command.arg("--net").arg(std::env::current_exe().unwrap());
    let output = run(command.args(["--exact", test]).env(IN_NAMESPACE, "1"));
    assert!(output.stdout.contains("1 passed"), "{output:#?}");
}

#[tokio::test]
async fn another_machine_opens_the_page_over_tls_and_its_token_decides_on_the_controls() {
    if std::env::var_os(IN_NAMESPACE).is_none() {
        return run_in_namespace(
            "controls::another_machine_opens_the_page_over_tls_and_its_token_decides_on_the_controls",
        );
    }
    // The browser stays in this namespace, and the coordinator gets a second one.
    let holder =
        start(Command::new("unshare").args(["--net", "sh", "-c", "echo $$; exec sleep 600"]));
    let far = wait_for("the namespace", || {
        holder.stdout().strip_suffix('\n').map(str::to_owned)
    });
    let network = format!(
        "PATH=$PATH:/usr/sbin; far() {{ nsenter --net --target {far} \"$@\"; }}
         ip link set lo up; ip link add near type veth peer name far netns {far}
         ip address add 10.77.0.2/24 dev near; ip link set near up
         far ip link set lo up; far ip address add 10.77.0.1/24 dev far; far ip link set far up"
    );
    run(Command::new("sh").args(["-ec", &network])).ok();
    let farm = Farm::new();
    let coordinator = |arguments: &str| {
        let mut command = farm.command("nsenter");
        command
            .args(["--net", "--target", &far])
            .arg(coordinator_binary());
        command
            .arg("--data-dir")
            .arg(farm.data_dir())
            .args(arguments.split(' '));
        command
    };
    let server = start(&mut coordinator(
        "serve --local-workers 1 --listen 10.77.0.1:7411",
    ));
    server.wait_for_log("listening on https://10.77.0.1:7411");

    let browser = Browser::start().await;
    browser.open("https://10.77.0.1:7411/").await;
    assert_eq!(browser.texts("h1").await, ["The view token is needed"]);
    browser
        .open(run(&mut coordinator("invite --view")).ok().trim())
        .await;
    assert_eq!(browser.client.current_url().await.unwrap().query(), None);
    run(&mut coordinator(
        "submit quick.toml --games 6 --verify-games 6",
    ))
    .ok();
    browser.update_until("main", "inconclusive").await;
    browser.click(LinkText("quick")).await;
    assert_eq!(browser.texts("form").await, [""; 0]);
    let delete = "return fetch('control', { method: 'POST', body: '{\"action\":\"delete\",\"name\":\"quick\"}',
        headers: { 'content-type': 'application/json', 'tunefarm-control': 'true' } }).then(it => it.status)";
    assert_eq!(browser.run(delete).await, 403);

    browser
        .open(&format!("https://10.77.0.1:7411/?token={ADMIN_TOKEN}"))
        .await;
    let cookie = browser
        .client
        .get_named_cookie("tunefarm7411")
        .await
        .unwrap();
    let address = run(&mut coordinator("invite --controls")).ok();
    assert!(address.trim().ends_with(cookie.value()) && cookie.value() != ADMIN_TOKEN);
    assert_eq!(cookie.secure(), Some(true));
    browser.click(LinkText("quick")).await;
    browser.use_control("delete").await;
    browser.update_until("main", "No experiments yet").await;
}
