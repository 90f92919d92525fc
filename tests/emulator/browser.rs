//! Headless Chromium, driven over its DevTools pipe: JSON each way, with a zero after each message.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use sb16_tool::emulator::DEFAULT_TIMEOUT;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::Desk;

/// Chromium wants the pipe as descriptors 3 and 4, and does not start as root with its sandbox.
const LAUNCH: &str = r#"sh -c '[ "$(id -u)" = 0 ] && set -- --no-sandbox; exec chromium "$@" \
    --headless --remote-debugging-pipe --user-data-dir="$TMPDIR" --mute-audio --disable-gpu \
    --disable-dev-shm-usage --no-first-run --disable-quic --disable-sync \
    --disable-background-networking --disable-component-update 3<&0 4>&1 >/dev/null 2>&1'"#;
const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub struct Browser<'d> {
    desk: &'d Desk,
    child: Child,
    messages: Receiver<Value>,
    /// The tab's, once there is one.
    session: Option<Value>,
    last_id: u64,
    events: Vec<Value>,
    _profile: TempDir,
}

impl<'d> Browser<'d> {
    /// An empty tab, which saves to the desk.
    pub fn new(desk: &'d Desk) -> Self {
        let profile = TempDir::new().unwrap();
        let mut command = desk.command(LAUNCH);
        command.env("TMPDIR", profile.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (sender, messages) = mpsc::channel();
        let replies = BufReader::new(child.stdout.take().unwrap()).split(0).map_while(Result::ok);
        thread::spawn(move || {
            replies
                .flat_map(|text| serde_json::from_slice(&text))
                .try_for_each(|it| sender.send(it))
        });
        let (session, events) = (None, Vec::new());
        let mut it = Self { desk, child, messages, session, last_id: 0, events, _profile: profile };

        let folder = desk.path("");
        it.ask("Browser.setDownloadBehavior", json!({"behavior": "allow", "downloadPath": folder}));
        let tab = it.ask("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": tab["targetId"], "flatten": true});
        it.session = Some(it.ask("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Page", "Runtime", "Network", "Log"] {
            it.ask(&format!("{domain}.enable"), json!({}));
        }
        it.run_first(include_str!("../../web/tests/tap.js"));
        it.resize(1280, 800, false);
        it
    }

    /// Runs `script` before those of any page.
    pub fn run_first(&mut self, script: &str) {
        self.ask("Page.addScriptToEvaluateOnNewDocument", json!({"source": script}));
    }

    /// A phone has three dots each way to a pixel, and a touch screen.
    pub fn resize(&mut self, width: u32, height: u32, is_phone: bool) {
        let scale = if is_phone { 3 } else { 1 };
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": scale, "mobile": is_phone});
        self.ask("Emulation.setDeviceMetricsOverride", metrics);
        self.ask("Emulation.setTouchEmulationEnabled", json!({"enabled": is_phone}));
    }

    /// Opens a page from the desk.
    pub fn open(&mut self, name: &str) {
        let url = format!("file://{}", self.desk.path(name).display());
        self.ask("Page.navigate", json!({"url": url}));
        self.wait_until("location.protocol == 'file:' && document.readyState == 'complete'");
    }

    /// Opens it, and presses its start button.
    pub fn start(&mut self, name: &str) {
        self.open(name);
        self.click("#start:enabled");
        self.wait_until("heard.length > 0 && document.activeElement.id == 'screen'");
    }

    #[track_caller]
    pub fn evaluate(&mut self, script: &str) -> Value {
        let request = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        let mut reply = self.ask("Runtime.evaluate", request);
        assert!(reply["exceptionDetails"].is_null(), "{script}: {reply}");
        reply["result"]["value"].take()
    }

    pub fn text_of(&mut self, selector: &str) -> String {
        let text = self.evaluate(&format!("document.querySelector({selector:?}).textContent"));
        text.as_str().unwrap().into()
    }

    #[track_caller]
    pub fn wait_until(&mut self, condition: &str) {
        let began = Instant::now();
        while self.evaluate(&format!("Boolean({condition})")) == false {
            if began.elapsed() > DEFAULT_TIMEOUT {
                let [screen, message] = ["#screen", "#message"].map(|part| self.text_of(part));
                panic!("never {condition}\n{screen}\n{message}");
            }
            thread::sleep(POLL_INTERVAL);
        }
    }

    /// Waits for an element to hold `part`, and gives its text.
    #[track_caller]
    pub fn wait_for(&mut self, selector: &str, part: &str) -> String {
        let part = Value::from(part);
        self.wait_until(&format!(
            "document.querySelector({selector:?}).textContent.includes({part})"
        ));
        self.text_of(selector)
    }

    /// Presses keys by their names in a browser, and waits for the PC's screen to show `part`.
    #[track_caller]
    pub fn drive(&mut self, keys: &str, part: &str) -> String {
        for key in keys.split_whitespace() {
            self.set_key(key, true);
            self.set_key(key, false);
        }
        self.wait_for("#screen", part)
    }

    /// `key` may be followed by `@` and its place on the keyboard.
    pub fn set_key(&mut self, key: &str, is_down: bool) {
        let kind = if is_down { "keyDown" } else { "keyUp" };
        let (key, code) = key.split_once('@').unwrap_or((key, key));
        self.ask("Input.dispatchKeyEvent", json!({"type": kind, "key": key, "code": code}));
    }

    /// With the mouse or a finger, so that it misses what is hidden or covered.
    #[track_caller]
    pub fn click(&mut self, selector: &str) {
        let element = format!("document.querySelector({selector:?})");
        self.wait_until(&format!("{element}?.checkVisibility()"));
        let middle = self.evaluate(&format!(
            "{{ {element}.scrollIntoView({{block: 'nearest'}}); const it = {element}.getBoundingClientRect();
               [it.x + it.width / 2, it.y + it.height / 2] }}"
        ));
        let [x, y] = [&middle[0], &middle[1]];
        if self.evaluate("navigator.maxTouchPoints") != 0 {
            for (kind, points) in
                [("touchStart", json!([{"x": x, "y": y}])), ("touchEnd", json!([]))]
            {
                self.ask("Input.dispatchTouchEvent", json!({"type": kind, "touchPoints": points}));
            }
            return;
        }
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.ask("Input.dispatchMouseEvent", event);
        }
    }

    /// Drags files from the desk onto the page.
    pub fn drop_files(&mut self, names: &[&str]) {
        let files = Vec::from_iter(names.iter().map(|name| self.desk.path(name)));
        for kind in ["dragEnter", "dragOver", "drop"] {
            let data = json!({"items": [], "files": files, "dragOperationsMask": 1});
            self.ask(
                "Input.dispatchDragEvent",
                json!({"type": kind, "x": 99, "y": 99, "data": data}),
            );
        }
    }

    /// Clicks a link that saves `name`, and gives the file.
    pub fn save(&mut self, selector: &str, name: &str) -> Vec<u8> {
        self.click(selector);
        let began = Instant::now();
        // It takes its name once it is whole.
        while !self.desk.path(name).metadata().is_ok_and(|file| file.len() > 0) {
            assert!(began.elapsed() < DEFAULT_TIMEOUT, "{name} was not saved");
            thread::sleep(POLL_INTERVAL);
        }
        self.desk.read(name)
    }

    /// Waits for so many more frames, and gives the samples since the last call.
    pub fn listen(&mut self, frames: usize) -> Vec<i16> {
        let samples = self.evaluate("heard.length").as_u64().unwrap() as usize + 2 * frames;
        self.wait_until(&format!("heard.length >= {samples}"));
        serde_json::from_value(self.evaluate("heard.splice(0)")).unwrap()
    }

    /// Asserts that the page has had no error, and has asked for nothing outside itself.
    /// A request that its own policy blocks is logged as an error.
    pub fn finish(mut self) {
        self.evaluate("0");
        let mut pages = 0;
        for event in &self.events {
            match (event["method"].as_str().unwrap(), &event["params"]) {
                ("Network.requestWillBeSent", params) => {
                    let (scheme, _) =
                        params["request"]["url"].as_str().unwrap().split_once(':').unwrap();
                    assert!(matches!(scheme, "file" | "data" | "blob"), "{params}");
                    pages += usize::from(scheme == "file");
                }
                ("Log.entryAdded", params) => {
                    assert_ne!(params["entry"]["level"], "error", "{params}")
                }
                (method, params) => assert_ne!(method, "Runtime.exceptionThrown", "{params}"),
            }
        }
        assert_eq!(pages, 1, "only the page itself is to be read");
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut request = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        let _shows_as_no_reply = write!(self.child.stdin.as_ref().unwrap(), "{request}\0");
        loop {
            let message = self.messages.recv_timeout(DEFAULT_TIMEOUT);
            let mut message = message.expect("no reply from chromium, which tests/run installs");
            if message["id"] == self.last_id {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }
}

impl Drop for Browser<'_> {
    fn drop(&mut self) {
        // It ends when its pipe closes, and that ends the messages. If not, it is killed.
        drop(self.child.stdin.take());
        while self.messages.recv_timeout(Duration::from_secs(10)).is_ok() {}
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
