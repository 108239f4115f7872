//! Where a process listens, or where another tried to reach it.

use std::net::IpAddr;

use compact_str::CompactString;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    /// None for the loopback interface and for a Unix socket, which lead to the machine that names them.
    pub host: Option<CompactString>,
    pub port: Option<u16>,
}

impl Address {
    /// Reads a host, a host and port, a URL or the path of a socket.
    pub fn parse(text: &str) -> Self {
        let rest = text.split_once("://").map_or(text, |(_, rest)| rest);
        // A URL may hold a password, and the host goes into reports.
        let authority = rest.split('/').next().and_then(|it| it.rsplit('@').next()).unwrap_or_default();
        let split = authority.rsplit_once(':').filter(|_| authority.parse::<IpAddr>().is_err());
        let (host, port) = split.map_or((authority, None), |(host, port)| (host, port.parse().ok()));
        let host = host.trim_matches(['[', ']']);
        let is_local = matches!(host, "" | "localhost")
            || ["unix:", "unixs:"].iter().any(|scheme| text.starts_with(scheme))
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified());
        Self { host: (!is_local).then(|| host.into()), port }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_ways_that_logs_write_an_address() {
        for (text, host, port) in [
            ("192.0.2.1:6443", Some("192.0.2.1"), Some(6443)),
            ("https://cp-1.example.com:2379/health", Some("cp-1.example.com"), Some(2379)),
            ("[2001:db8::1]:2380", Some("2001:db8::1"), Some(2380)),
            ("2001:db8::1", Some("2001:db8::1"), None),
            ("[::1]:6443", None, Some(6443)),
            ("https://admin:secret@cp-1:2379", Some("cp-1"), Some(2379)),
            ("localhost:2379", None, Some(2379)),
            ("unix://kine.sock", None, None),
            ("unixs://kine.sock", None, None),
            ("unixbox:6443", Some("unixbox"), Some(6443)),
        ] {
            assert_eq!(Address::parse(text), Address { host: host.map(Into::into), port }, "{text}");
        }
    }
}
