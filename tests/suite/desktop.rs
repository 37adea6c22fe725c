//! A display of a test's own, under Xvfb, and the viewer's window on it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask, ImageFormat};
use x11rb::rust_connection::RustConnection;

use crate::support::{Printed, Running, Sandbox, available, has_adapter, wait_until};

pub struct Desktop {
    connection: RustConnection,
    display: String,
    _server: Running,
}

impl Desktop {
    /// `None` if this machine cannot show a window to a test.
    pub fn start() -> Option<Self> {
        let has = |tool: &str| available(tool, Command::new(tool).arg("-help").output().is_ok());
        if !(has_adapter() && has("Xvfb") && has("xdotool")) {
            return None;
        }
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -nolisten tcp -noreset -screen 0 1400x900x24".split(' '));
        let mut server = server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        Some(Self {
            connection: x11rb::connect(Some(&display)).unwrap().0,
            display,
            _server: server.into(),
        })
    }

    /// Runs the binary, and waits for its first frame.
    pub fn open(&self, sandbox: &Sandbox, arguments: &str) -> Window<'_> {
        let mut command = sandbox.command(arguments);
        command
            .env("DISPLAY", &self.display)
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .env_remove("WAYLAND_DISPLAY");
        let (process, mut id) = (command.spawn().unwrap().into(), None);
        wait_until("the window opens", || {
            id = self.xdotool("search --onlyvisible --name snakepit").parse().ok();
            id.is_some()
        });
        let window = Window { desktop: self, id: id.unwrap(), process };
        wait_until("the first frame", || {
            window.pixels([0, 0, 200, 40]).iter().any(|pixel| pixel[1] > 100)
        });
        window.send("windowfocus --sync");
        window
    }

    fn xdotool(&self, arguments: &str) -> String {
        let output = Command::new("xdotool")
            .args(arguments.split(' '))
            .env("DISPLAY", &self.display)
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap().trim().into()
    }
}

pub struct Window<'a> {
    desktop: &'a Desktop,
    id: u32,
    pub process: Running,
}

impl Window<'_> {
    /// Runs an xdotool command that takes the window as its last argument.
    pub fn send(&self, command: &str) -> String {
        self.desktop.xdotool(&format!("{command} {}", self.id))
    }

    pub fn input(&self, command: &str) {
        self.desktop.xdotool(command);
    }

    pub fn resize(&self, width: u32, height: u32) {
        self.input(&format!("windowsize --sync {} {width} {height}", self.id));
    }

    pub fn wait_for_title(&self, part: &str) {
        wait_until(&format!("the title has `{part}`"), || {
            self.send("getwindowname").contains(part)
        });
    }

    /// The red, green and blue of a rectangle of the screen: its left, top, width and height.
    pub fn pixels(&self, [x, y, width, height]: [u16; 4]) -> Vec<[u8; 3]> {
        let connection = &self.desktop.connection;
        let root = connection.setup().roots[0].root;
        let image = connection.get_image(
            ImageFormat::Z_PIXMAP,
            root,
            x as i16,
            y as i16,
            width,
            height,
            !0,
        );
        image
            .unwrap()
            .reply()
            .unwrap()
            .data
            .as_chunks()
            .0
            .iter()
            .map(|&[blue, green, red, _]| [red, green, blue])
            .collect()
    }

    /// A rectangle's pixels, once they have stopped changing.
    pub fn settled(&self, area: [u16; 4]) -> Vec<[u8; 3]> {
        let mut pixels = Vec::new();
        wait_until("the picture stands still", || {
            pixels = self.pixels(area);
            std::thread::sleep(Duration::from_millis(400));
            pixels == self.pixels(area)
        });
        pixels
    }

    /// Gives some input to a picture that stands still, and waits for it to change.
    pub fn assert_changes(&self, area: [u16; 4], input: &str) {
        let before = self.settled(area);
        self.input(input);
        wait_until(&format!("`{input}` changes the picture"), || self.pixels(area) != before);
    }

    /// Asks it to close, as a window manager does, and waits for a clean exit.
    pub fn close(self) -> Printed {
        let connection = &self.desktop.connection;
        let atom = |name: &str| {
            connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
        };
        let message = ClientMessageEvent::new(
            32,
            self.id,
            atom("WM_PROTOCOLS"),
            [atom("WM_DELETE_WINDOW"), 0, 0, 0, 0],
        );
        connection
            .send_event(false, self.id, EventMask::NO_EVENT, message)
            .unwrap()
            .check()
            .unwrap();
        let printed = self.process.wait();
        assert_eq!(printed.code, Some(0), "{}", printed.stderr);
        printed
    }
}
