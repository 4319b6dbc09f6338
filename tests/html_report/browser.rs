//! Opens a page from disk in a headless browser, and waits for the line that its script logs.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use crate::common::{self, Folder};

/// Only ends a test that would hang.
const PATIENCE: Duration = Duration::from_secs(240);
const FIREFOX_PREFERENCES: &str = r#"user_pref("devtools.console.stdout.content", true);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.dns.disabled", true);
user_pref("dom.navigation.navigationRateLimit.count", 0);"#;

#[derive(Clone, Copy, Debug)]
pub enum Browser {
    Chromium,
    Firefox,
}

impl Browser {
    fn command(self, profile: &Folder, width: u32) -> Option<Command> {
        let names: &[&str] = match self {
            Browser::Chromium => &["chromium", "chromium-browser", "google-chrome"],
            Browser::Firefox => &["firefox-esr", "firefox"],
        };
        let folders = Vec::from_iter(std::env::split_paths(&std::env::var_os("PATH")?));
        let mut paths = names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
        let mut command = Command::new(paths.find(|path| path.is_file())?);
        command.env("HOME", profile.path("")).arg("--headless");
        if let Browser::Firefox = self {
            profile.write("user.js", FIREFOX_PREFERENCES);
            command.env("MOZ_HEADLESS_WIDTH", width.to_string()).env("MOZ_HEADLESS_HEIGHT", "800");
            command
                .args(["--no-remote", "--width", &width.to_string(), "--height", "800", "--profile"])
                .arg(profile.path(""));
            return Some(command);
        }
        command.args([
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-sync",
            "--enable-logging=stderr",
        ]);
        command.args([
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-ipc-flooding-protection",
        ]);
        command
            .arg(format!("--window-size={width},800"))
            .arg(format!("--user-data-dir={}", profile.path("").display()));
        // SAFETY: `geteuid` has no preconditions.
        command.args((unsafe { libc::geteuid() } == 0).then_some("--no-sandbox"));
        Some(command)
    }

    /// What the page logs after `VERDICT `. `None` if the browser is not installed.
    pub fn verdict(self, page: &Path, width: u32) -> Option<String> {
        let profile = Folder::with(&[]);
        let Some(mut command) = self.command(&profile, width) else {
            common::say_skipped(&format!("a test in {self:?}, which is not on PATH"));
            return None;
        };
        let ((reader, writer), (sender, verdicts)) = (std::io::pipe().unwrap(), mpsc::channel());
        command.arg(format!("file://{}", page.display())).stdout(writer.try_clone().unwrap()).stderr(writer);
        let mut browser = command.process_group(0).spawn().unwrap();
        std::thread::spawn(move || {
            let mut lines = BufReader::new(reader).lines().map_while(Result::ok);
            sender.send(lines.find_map(|line| Some(line.split_once("VERDICT ")?.1.split_once(" END")?.0.to_owned())))
        });
        let verdict = verdicts.recv_timeout(PATIENCE);
        // SAFETY: the group is that of a child which has not been reaped.
        unsafe { libc::killpg(browser.id() as libc::pid_t, libc::SIGKILL) };
        browser.wait().unwrap();
        Some(verdict.ok().flatten().unwrap_or("the page gave no verdict".into()))
    }
}
