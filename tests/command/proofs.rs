use super::{Folder, items};

const DRIVER: &str = include_str!("../../c-examples/driver.c");
const PROVE: &str = "driver.c --spec 'AG !reach(10)' --engine cegar --format json";

fn rounds(folder: &Folder, more: &str) -> usize {
    let ended = folder.run(&format!("{PROVE} {more}"));
    assert_eq!(ended.status, 0, "{ended:?}");
    items(&ended.json()["results"][0]["iterations"]).len()
}

#[test]
fn a_saved_proof_spares_the_rounds_of_a_changed_program() {
    let folder = Folder::with(&[("driver.c", DRIVER)]);
    assert!(rounds(&folder, "--save-proof saved") > 1);
    folder.write("driver.c", DRIVER.replace("packets++", "packets += 3"));
    assert_eq!(rounds(&folder, "--load-proof saved"), 1);
}

#[test]
fn a_stale_proof_hides_no_violation() {
    let folder = Folder::with(&[("driver.c", DRIVER)]);
    rounds(&folder, "--save-proof saved");
    folder.write("driver.c", DRIVER.replace("packets++", "packets += 0"));
    assert_eq!(folder.run(&format!("{PROVE} --load-proof saved")).status, 1);
}

#[test]
fn a_proof_that_cannot_be_read_is_a_warning() {
    let folder = Folder::with(&[("driver.c", DRIVER), ("later", "cverify proof 2\n"), ("cut", "cverify proof 1\nvar")]);
    for file in ["later", "cut", "missing"] {
        let ended = folder.run(&format!("{PROVE} --load-proof {file}"));
        assert!(ended.status == 0 && ended.err.contains("is not used"), "{ended:?}");
    }
}
