//! Paths with wildcards.

use schema_overlay::glob::PathGlob;

fn matches(pattern: &str, path: &str) -> bool {
    let glob = PathGlob::parse(pattern).unwrap();
    path.split('.')
        .try_fold(glob.start(), |at, name| glob.step(at, name))
        .is_some_and(|at| glob.is_complete(at))
}

#[test]
fn any_depth_is_zero_too() {
    for (pattern, path) in
        [("**.a", "a"), ("**.a", "a.b.a"), ("a.**", "a"), ("a.**.**.b", "a.b"), ("a*.*", "a.b")]
    {
        assert!(matches(pattern, path), "{pattern} {path}");
    }
    for (pattern, path) in [("**.a", "a.b"), ("*", "a.b"), ("a.*", "a"), ("a?", "ab")] {
        assert!(!matches(pattern, path), "{pattern} {path}");
    }
}

#[test]
fn the_longest_path_still_matches() {
    let path = vec!["a"; 63].join(".");
    assert!(matches(&path, &path));
    assert!(PathGlob::parse(&(path + ".a")).is_err());
}
