//! A TCP proxy that delays, drops and cuts what passes through it.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::{sleep, spawn};
use std::time::Duration;

#[derive(Default)]
pub struct Proxy {
    pub address: String,
    pub delay_ms: AtomicU64,
    /// Towards the server, and back.
    pub drops: [AtomicBool; 2],
    /// Counts down with each read from a client, whose connection is cut when it comes to zero.
    pub reads_until_cut: AtomicU64,
    streams: Mutex<Vec<TcpStream>>,
    is_over: AtomicBool,
}

impl Proxy {
    pub fn start(target: String) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Arc::new(Self {
            address: listener.local_addr().unwrap().to_string(),
            ..Self::default()
        });
        let shared = proxy.clone();
        spawn(move || {
            for near in listener
                .incoming()
                .flatten()
                .take_while(|_| !shared.is_over.load(Relaxed))
            {
                let Ok(far) = TcpStream::connect(&target) else {
                    continue;
                };
                for (way, (from, to)) in [(&near, &far), (&far, &near)].into_iter().enumerate() {
                    let (proxy, from, to) = (
                        shared.clone(),
                        from.try_clone().unwrap(),
                        to.try_clone().unwrap(),
                    );
                    to.set_nodelay(true).unwrap();
                    spawn(move || proxy.carry(way, from, to));
                }
                shared.streams.lock().unwrap().extend([near, far]);
            }
        });
        proxy
    }

    fn carry(&self, way: usize, mut from: TcpStream, mut to: TcpStream) {
        let (mut buffer, mut has_lost) = ([0; 1 << 14], false);
        while let Ok(count @ 1..) = from.read(&mut buffer) {
            let count_down = |left: u64| left.checked_sub(1);
            if way == 0
                && self
                    .reads_until_cut
                    .fetch_update(Relaxed, Relaxed, count_down)
                    == Ok(1)
            {
                break;
            }
            sleep(Duration::from_millis(self.delay_ms.load(Relaxed)));
            // TCP delivers nothing after a gap.
            has_lost |= self.drops[way].load(Relaxed);
            if !has_lost && to.write_all(&buffer[..count]).is_err() {
                break;
            }
        }
        let _ = to.shutdown(Shutdown::Both);
    }

    pub fn cut(&self) {
        self.streams
            .lock()
            .unwrap()
            .drain(..)
            .for_each(|stream| drop(stream.shutdown(Shutdown::Both)));
    }

    pub fn stop(&self) {
        self.is_over.store(true, Relaxed);
        let _ = TcpStream::connect(&self.address);
    }
}
