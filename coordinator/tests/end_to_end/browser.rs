//! A real Chromium, controlled through ChromeDriver.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use fantoccini::wd::WebDriverCompatibleCommand;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};

use crate::farm::{free_address, wait_for};

pub struct Browser {
    pub client: Client,
    driver: Child,
    folder: tempfile::TempDir,
}

/// One of ChromeDriver's own commands: its path in the session, and its body.
#[derive(Debug)]
struct DriverCommand(&'static str, Value);

impl WebDriverCompatibleCommand for DriverCommand {
    fn endpoint(
        &self,
        base: &url::Url,
        session: Option<&str>,
    ) -> Result<url::Url, url::ParseError> {
        base.join(&format!("session/{}/{}", session.unwrap(), self.0))
    }

    fn method_and_body(&self, _: &url::Url) -> (axum::http::Method, Option<String>) {
        (axum::http::Method::POST, Some(self.1.to_string()))
    }
}

impl Browser {
    pub async fn start() -> Self {
        let address = free_address();
        // On Ubuntu Chromium is a snap, which cannot read `/tmp`. So its files are kept under `target`.
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let driver = Command::new("chromedriver")
            .arg(format!("--port={}", address.rsplit(':').next().unwrap()))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .expect("the web tests need chromium and chromedriver: `./run-tests` installs them");
        wait_for("chromedriver", || {
            std::net::TcpStream::connect(&address).ok()
        });
        let flags = "--headless --disable-gpu --disable-quic --disable-dev-shm-usage --no-first-run --no-proxy-server --disable-background-networking --disable-component-update --disable-sync --window-size=1200,900";
        let mut flags: Vec<&str> = flags.split(' ').collect();
        let profile = format!(
            "--user-data-dir={}",
            folder.path().join("profile").display()
        );
        flags.push(&profile);
        if rustix::process::geteuid().is_root() {
            flags.push("--no-sandbox");
        }
        let capabilities = json!({ "acceptInsecureCerts": true, "goog:chromeOptions": { "args": flags }, "goog:loggingPrefs": { "browser": "ALL", "performance": "ALL" } });
        let mut builder = ClientBuilder::new(HttpConnector::new());
        let client = builder
            .capabilities(capabilities.as_object().unwrap().clone())
            .connect(&format!("http://{address}"))
            .await
            .unwrap();
        Self {
            client,
            driver,
            folder,
        }
    }

    pub async fn open(&self, url: &str) {
        self.client.goto(url).await.unwrap();
    }

    pub async fn open_file(&self, path: &Path) {
        let copy = self.folder.path().join(path.file_name().unwrap());
        std::fs::copy(path, &copy).unwrap();
        self.open(url::Url::from_file_path(copy).unwrap().as_str())
            .await;
    }

    pub async fn run(&self, script: &str) -> Value {
        self.client.execute(script, Vec::new()).await.unwrap()
    }

    /// The text of each element that `selector` finds.
    pub async fn texts(&self, selector: &str) -> Vec<String> {
        let script = format!(
            "return [...document.querySelectorAll({})].map(it => it.textContent)",
            json!(selector)
        );
        serde_json::from_value(self.run(&script).await).unwrap()
    }

    pub async fn wait_for_text(&self, selector: &str, expected: &str) {
        let started = Instant::now();
        loop {
            let texts = self.texts(selector).await;
            if texts.iter().any(|text| text.contains(expected)) {
                return;
            }
            assert!(
                started.elapsed() < Duration::from_secs(240),
                "no `{expected}` in {texts:?}"
            );
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    /// An update may replace the element between finding it and clicking it.
    pub async fn click(&self, locator: Locator<'_>) {
        while let Err(error) = self.client.find(locator).await.unwrap().click().await {
            assert!(error.is_stale_element_reference(), "{error}");
        }
    }

    pub async fn press(&self, keys: &str) {
        self.client
            .find(Locator::Css("body"))
            .await
            .unwrap()
            .send_keys(keys)
            .await
            .unwrap();
    }

    /// Like [`Self::wait_for_text`], but the page updates at once, as when its reader returns to it.
    pub async fn update_until(&self, selector: &str, expected: &str) {
        let returning = async {
            loop {
                tokio::time::sleep(Duration::from_millis(400)).await;
                self.run("document.dispatchEvent(new Event('visibilitychange'))")
                    .await;
            }
        };
        tokio::select! {
            () = self.wait_for_text(selector, expected) => {}
            () = returning => {}
        }
    }

    /// Sends a control's form. It agrees to the question, if the page asks one.
    pub async fn use_control(&self, action: &str) {
        let form = format!("form[data-action={action}]");
        self.wait_for_text(&form, "").await;
        self.click(Locator::Css(&format!("{form} button"))).await;
        let _ = self.client.accept_alert().await;
    }

    /// Opens each page in a phone's width, and asserts that nothing in it is wider than its box.
    pub async fn assert_fits_a_phone(&self, urls: &[String]) {
        let size = json!({ "width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": false });
        self.devtools("Emulation.setDeviceMetricsOverride", size)
            .await;
        for url in urls {
            self.open(url).await;
            let script = "document.querySelectorAll('details').forEach(it => it.open = true);
                return [...document.querySelectorAll('html, .card, .scroll')]
                    .filter(it => it.scrollWidth > it.clientWidth).map(it => it.innerText)";
            assert_eq!(self.run(script).await, json!([]), "{url}");
        }
        self.devtools("Emulation.clearDeviceMetricsOverride", json!({}))
            .await;
    }

    async fn devtools(&self, method: &str, parameters: Value) {
        let body = json!({ "cmd": method, "params": parameters });
        let command = DriverCommand("goog/cdp/execute", body);
        self.client.issue_cmd(command).await.unwrap();
    }

    async fn log(&self, name: &str) -> Value {
        let command = DriverCommand("se/log", json!({ "type": name }));
        self.client.issue_cmd(command).await.unwrap()
    }

    /// Asserts that the console is empty, and that every requested URL starts with one of `prefixes`.
    pub async fn assert_no_errors_or_other_requests(&self, prefixes: &[&str]) {
        assert_eq!(self.log("browser").await, json!([]));
        let events = self.log("performance").await;
        let events = events.as_array().unwrap().iter().map(|entry| {
            serde_json::from_str::<Value>(entry["message"].as_str().unwrap()).unwrap()
        });
        let urls: Vec<String> = events
            .filter_map(|event| {
                Some(
                    event["message"]["params"]["request"]["url"]
                        .as_str()?
                        .to_owned(),
                )
            })
            .collect();
        let is_allowed = |url: &String| {
            prefixes
                .iter()
                .chain(&["data:", "chrome"])
                .any(|prefix| url.starts_with(prefix))
        };
        assert!(!urls.is_empty() && urls.iter().all(is_allowed), "{urls:?}");
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.driver), Signal::KILL);
        let _ = self.driver.wait();
    }
}
