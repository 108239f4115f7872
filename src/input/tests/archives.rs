//! Compression, archives, damage and limits.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const XZ: &[u8] = include_bytes!("../../../fixtures/input/2000-lines.log.xz");

fn every_container(log: &[u8]) -> Vec<Vec<u8>> {
    let files = [("logs/a.log", log)];
    let mut containers = vec![gzip(log), zstd(log), tar(&files), gzip(&tar(&files)), zstd(&tar(&files))];
    containers.extend(zips(&files));
    containers
}

#[test]
fn every_container_yields_the_same_bytes_whatever_its_name() {
    let log = long_log(2000);
    for container in every_container(&log).into_iter().chain([XZ.to_vec()]) {
        let reading = Reading::of_bytes("download.txt", container);
        assert!(reading.only_content() == log);
        assert_eq!(reading.notices, []);
        assert_eq!(reading.members[0].0.disk_path, None);
    }
}

#[test]
fn concatenated_members_and_frames_are_all_read() {
    let log = long_log(2000);
    let skippable_frame = [0x50, 0x2a, 0x4d, 0x18, 2, 0, 0, 0, 9, 9];
    for piece in [gzip(&log), zstd(&log), [&skippable_frame[..], &zstd(&log)].concat(), XZ.to_vec()] {
        assert!(Reading::of_bytes("a", piece.repeat(2)).only_content() == log.repeat(2));
    }
    let both = [tar(&[("a.log", &log)]), tar(&[("b.log", &log)])].concat();
    assert_eq!(Reading::of_bytes("t", both).paths(), ["t!a.log", "t!b.log"]);
}

#[test]
fn members_are_named_classified_and_filtered() {
    let long_name = format!("{}/a.log", "deep".repeat(40));
    let files: &Files = &[
        ("./x/README.md", LOG.as_bytes()),
        ("./x/web.yaml", CONFIG.as_bytes()),
        ("x/core", &[1, 2, 3, 0, 4]),
        ("x/._a.log", &[0, 5, 22, 7]),
        ("x/.git/logs/a.log", LOG.as_bytes()),
        (&long_name, LOG.as_bytes()),
    ];
    let reading = Reading::of_bytes("b.tgz", gzip(&tar(files)));
    assert_eq!(reading.paths(), [&format!("b.tgz!{long_name}"), "b.tgz!x/web.yaml"]);
    let config = &reading.members[1].0;
    assert_eq!((config.kind, config.named, config.cluster.as_str()), (InputKind::Config, false, "b.tgz!x"));
    assert_eq!(config.modified.unwrap().as_second(), 1_775_699_772);
    assert_eq!((reading.problems, reading.notices), (vec![], vec![]));
}

#[test]
fn an_endless_name_is_refused() {
    let name = format!("{}a.log", "a/".repeat(3000));
    let reading = Reading::of_bytes("t", tar(&[(&name, LOG.as_bytes()), ("b.log", LOG.as_bytes())]));
    assert!(reading.only_problem().contains("limit of 4096 bytes"));
    assert_eq!(reading.paths(), ["t!b.log"]);
}

#[test]
fn a_pax_header_names_the_next_member_only() {
    let mut builder = tar::Builder::new(Vec::new());
    builder.append_pax_extensions([("path", "größe/a.log".as_bytes())]).unwrap();
    let pax = builder.get_ref().clone();
    let archive = [pax, tar(&[("short", LOG.as_bytes()), ("z.log", LOG.as_bytes())])].concat();
    assert_eq!(Reading::of_bytes("t", archive).paths(), ["t!größe/a.log", "t!z.log"]);
}

#[test]
fn a_zip_inside_a_zip_does_not_end_its_member_early() {
    for inner in zips(&[("a.log", LOG.as_bytes())]) {
        for outer in zips(&[("skipped.jar", &inner), ("inner.zip", &inner), ("z.log", LOG.as_bytes())]) {
            let reading = Reading::of_bytes("o", outer);
            assert_eq!(reading.paths(), ["o!inner.zip!a.log", "o!z.log"]);
            assert_eq!((reading.problems, reading.notices), (vec![], vec![]));
        }
    }
}

#[test]
fn archives_nest_three_deep_and_no_more() {
    let wrap = |inner: &[u8]| gzip(&tar(&[("in.tgz", inner), ("own.log", LOG.as_bytes())]));
    let three = wrap(&wrap(&tar(&[("a.log.gz", &gzip(LOG.as_bytes()))])));
    let reading = Reading::of_bytes("o", three.clone());
    assert_eq!((reading.paths()[0], reading.problems.len()), ("o!in.tgz!in.tgz!a.log.gz", 0));

    let reading = Reading::of_bytes("o", wrap(&three));
    assert!(reading.only_problem().starts_with("o!in.tgz!in.tgz!in.tgz: is nested past the limit of 3"));
    assert_eq!(reading.members.len(), 3);

    let four_times = (0..4).fold(LOG.as_bytes().to_vec(), |bytes, _| gzip(&bytes));
    assert!(Reading::of_bytes("o", four_times).only_problem().contains("limit of 3 times"));
}

#[test]
fn unpacking_stops_at_the_limit() {
    let log = long_log(2000);
    let read = |bytes: &[u8], max_unpacked| {
        Reading::of(&[Batch::from_bytes("a", bytes.to_vec())], &Options { max_unpacked, ..Options::default() })
    };
    let zips = zips(&[("a.log", &log), ("b.log", &log)]);
    for bytes in [&gzip(&log), &zstd(&log), XZ, &gzip(&tar(&[("a.log", &log)])), &zips[0], &zips[1]] {
        let reading = read(bytes, 10 << 10);
        assert!(reading.only_problem().starts_with("a: unpacks to more than the limit of 10 KiB"));
        assert!((9 << 10..=10 << 10).contains(&reading.members[0].1.len()));
        assert_eq!(reading.notices, []);
    }
    assert!(read(&gzip(&log), log.len() as u64).only_content() == log);
    assert!(read(&gzip(&[0; 100_000]), 10 << 10).only_problem().contains("limit of 10 KiB"));
}

#[test]
fn what_is_cut_off_yields_its_start_and_one_notice() {
    let log = long_log(10_000);
    for (index, container) in every_container(&log).into_iter().chain([XZ.to_vec()]).enumerate() {
        let reading = Reading::of_bytes("a", &container[..container.len() * 2 / 3]);
        let held = reading.only_content();
        assert!(held.len() > 40_000 && log.starts_with(held), "container {index} gave {} bytes", held.len());
        assert_eq!(reading.notices.len(), 1, "container {index}");
        assert!(reading.notices[0].1.starts_with("is cut off; read the "), "{index}: {:?}", reading.notices);
    }
}

#[test]
fn what_is_cut_off_before_any_content_is_a_problem() {
    let log = long_log(2000);
    let in_tar = tar(&[("a.log", &log)]);
    for bytes in [&gzip(&log)[..11], &zstd(&log)[..20], &XZ[..20], &in_tar[..512], &zips(&[("a.log", &log)])[0][..32]] {
        let reading = Reading::of_bytes("a", bytes);
        assert!(reading.only_problem().starts_with("a: is cut off, and no log"), "{reading:?}");
        assert_eq!(reading.members.len(), 0);
    }
}

#[test]
fn half_of_a_config_is_not_linted() {
    let archive = tar(&[("a.log", LOG.as_bytes()), ("web.yaml", CONFIG.as_bytes())]);
    let reading = Reading::of_bytes("t", &archive[..3 * 512 + 30]);
    assert_eq!((reading.paths(), reading.notices.len()), (vec!["t!a.log"], 1));
}

#[test]
fn padding_after_gzip_is_not_damage() {
    let reading = Reading::of_bytes("a", [gzip(LOG.as_bytes()), vec![0; 10_000]].concat());
    assert_eq!((reading.only_content(), reading.notices.len()), (LOG.as_bytes(), 0));
}

#[test]
fn an_archive_of_other_things_says_so() {
    let reading = Reading::of_bytes("t", tar(&[("main.go", b"package main")]));
    assert_eq!(reading.notices, [("t".to_owned(), "holds no logs or configs".to_owned())]);
}

#[test]
fn a_decoder_is_refused_gigabytes() {
    let zstd_with_large_window = vec![0x28, 0xb5, 0x2f, 0xfd, 0, 21 << 3, 1, 0, 0];
    let mut xz = XZ.to_vec();
    // The first block's header holds the size of the dictionary, and ends with its own checksum.
    xz[16] = 38;
    let mut checksum = flate2::Crc::new();
    checksum.update(&xz[12..20]);
    xz[20..24].copy_from_slice(&checksum.sum().to_le_bytes());
    for bytes in [zstd_with_large_window, xz] {
        assert!(Reading::of_bytes("a", bytes).only_problem().starts_with("a: needs more than the limit of 256 MiB"));
    }
}

#[test]
fn a_wrong_checksum_is_mentioned() {
    let mut tgz = gzip(&tar(&[("a.log", LOG.as_bytes())]));
    let checksum = tgz.len() - 8;
    tgz[checksum] ^= 1;
    assert!(Reading::of_bytes("a", tgz).notices[0].1.starts_with("is damaged"));

    let mut stored = zips(&[("a.log", LOG.as_bytes()), ("b.log", LOG.as_bytes())]).remove(4);
    let word = memchr::memmem::find(&stored, b"started").unwrap();
    stored[word] = b'S';
    let reading = Reading::of_bytes("a", stored);
    assert_eq!(reading.members.len(), 2);
    assert!(reading.notices[0].1.starts_with("is damaged (a.log has the wrong checksum)"));
}

#[test]
fn an_encrypted_member_is_a_problem_and_the_rest_are_read() {
    let mut archive = zips(&[("a.log", LOG.as_bytes()), ("b.log", LOG.as_bytes())]).remove(0);
    archive[6] |= 1;
    let reading = Reading::of_bytes("z", archive);
    assert_eq!(reading.only_problem(), "z!a.log: is encrypted; unpack the archive first");
    assert_eq!(reading.paths(), ["z!b.log"]);
}

#[test]
fn a_failed_visit_does_not_stop_the_others() {
    let batch = Batch::from_bytes("t", tar(&[("a.log", LOG.as_bytes()), ("b.log", LOG.as_bytes())]));
    let outcome = batch.read(&Options::default(), &|_| {}, &mut |_, _| Err(io::Error::other("is too large")));
    assert_eq!(outcome.problems, [Problem::new("t!a.log", "is too large"), Problem::new("t!b.log", "is too large")]);
}

#[test]
fn a_piece_too_large_to_wait_keeps_time_running_forwards() {
    let large = LOG.repeat((41 << 20) / LOG.len());
    let small = LOG.as_bytes();
    let archive = tar(&[("a.log", small), ("a.log.3", small), ("a.log.1", large.as_bytes()), ("a.log.2", small)]);
    let reading = Reading::of_bytes("t", archive);
    assert_eq!(reading.paths(), ["t!a.log.3", "t!a.log.1", "t!a.log.2", "t!a.log"]);
    let is_joined: Vec<bool> = reading.members.iter().map(|(member, _)| member.origin == "t!a.log").collect();
    assert_eq!(is_joined, [true, true, false, true]);
    assert_eq!(reading.members[1].1.len(), large.len());
}

#[test]
fn a_member_stored_twice_is_read_twice() {
    let archive = tar(&[("a.log", &long_log(200)), ("a.log", &long_log(300))]);
    let reading = Reading::of_bytes("t", archive);
    assert_ne!(reading.members[0].0.origin, reading.members[1].0.origin);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damage_never_passes_in_silence(which: prop::sample::Index, place: prop::sample::Index, flip in 1..=255u8, cuts: bool) {
        let mut containers = every_container(&long_log(20));
        containers.push(XZ.to_vec());
        let mut bytes = which.get(&containers).clone();
        let whole = Reading::of_bytes("a", bytes.clone());
        let place = place.index(bytes.len());
        if cuts { bytes.truncate(place) } else { bytes[place] ^= flip }

        let reading = Reading::of_bytes("a", bytes.clone());
        let is_mentioned = !reading.problems.is_empty() || !reading.notices.is_empty();
        let yields = |wanted: &[u8]| reading.members.iter().any(|(_, content)| content == wanted);
        // A plain tar has no checksum over its content.
        let is_unchecked = !cuts && archive::is_tar_header(&bytes);
        prop_assert!(is_mentioned || yields(whole.only_content()) || yields(&bytes) || is_unchecked);
    }
}
