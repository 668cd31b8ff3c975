//! The phones that announce wireless debugging on the adb server's network.

/// Its port changes whenever wireless debugging starts. Its name does not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Announcement {
    pub name: String,
    /// `HOST:PORT`.
    pub address: String,
}

impl Announcement {
    /// Reads the answer to `host:mdns:services`.
    pub(crate) fn parse_all(list: &str) -> Vec<Self> {
        list.lines().filter_map(Self::parse).collect()
    }

    fn parse(line: &str) -> Option<Self> {
        let [name, service, address] = line.split('\t').collect::<Vec<_>>()[..] else { return None };
        // mDNS numbers a name that an earlier announcement still holds.
        let name = name.rsplit_once(" (").map_or(name, |(name, _)| name);
        service
            .starts_with("_adb-tls-connect.")
            .then(|| Self { name: name.into(), address: address.trim().into() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_only_what_can_be_connected_to() {
        let list = "adb-R5-x\t_adb-tls-pairing._tcp\t10.0.0.2:1\nodd\n\
                    adb-R5-x (2)\t_adb-tls-connect._tcp.\t10.0.0.2:40001\n";
        let expected = Announcement { name: "adb-R5-x".into(), address: "10.0.0.2:40001".into() };
        assert_eq!(Announcement::parse_all(list), [expected]);
    }
}
