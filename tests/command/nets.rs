//! Petri nets, and the state spaces of nets and programs.

use num_bigint::BigUint;
use serde_json::json;

use super::{Folder, RACE, assert_contains, items, text};

const RESPONSE: &str = "G (fire(put) -> F fire(get))";

/// `make` adds to `stock` without end.
const FACTORY: &str = r#"<pnml><net id="factory">
  <place id="p1"><name><text>in stock</text></name></place><place id="sold"/>
  <transition id="make"/><transition id="sell"/>
  <arc source="make" target="p1"/><arc source="sell" target="sold"/>
  <arc source="p1" target="sell"><inscription><text>10</text></inscription></arc>
</net></pnml>"#;

fn examples() -> Folder {
    Folder::with(&[
        ("vending.pnml", include_str!("../../c-examples/nets/vending.pnml")),
        ("bit.pnml", include_str!("../../c-examples/nets/alternating_bit.pnml")),
        ("table.pnml", include_str!("../../c-examples/nets/philosophers.pnml")),
        ("database.pnml", include_str!("../../c-examples/nets/database.pnml")),
        ("dinner.pnml", include_str!("../../c-examples/nets/dinner.pnml")),
        ("mutex.pnml", include_str!("../../c-examples/nets/mutex.pnml")),
        ("scheduler.pnml", include_str!("../../c-examples/nets/scheduler.pnml")),
        ("ring.pnml", include_str!("../../c-examples/nets/token_ring.pnml")),
        ("factory.pnml", FACTORY),
        ("race.c", RACE),
    ])
}

#[test]
fn the_vending_machine_is_live_and_bounded() {
    let census = examples().run("states vending.pnml --format json").json();
    // Ready: 4 numbers of coins by 4 of cups. Brewing: 3 by 3.
    assert_eq!(census["states"], "25");
    assert_eq!(census["bounds"], json!({"ready": 1, "coins": 3, "cups": 3, "brewing": 1}));
    assert_eq!((&census["live"], &census["dead_transitions"]), (&json!(true), &json!([])));
}

#[test]
fn every_engine_knows_that_coffee_stays_possible_but_is_not_certain() {
    let properties =
        "--spec 'AG EF fire(coffee)' --spec 'AF fire(coffee)' --spec 'EF coins - cups > 3' --check deadlock";
    for engine in ["auto", "symbolic", "explicit"] {
        assert_eq!(
            examples().verdicts(&format!("vending.pnml {properties} --engine {engine}")),
            ["holds AG EF fire(coffee)", "violated AF fire(coffee)", "violated EF coins - cups > 3", "holds deadlock"]
        );
    }
}

#[test]
fn a_message_gets_through_only_if_the_channel_delivers() {
    let result = &examples().run(&format!("bit.pnml --ltl '{RESPONSE}' --format json")).json()["results"][0];
    assert_eq!(result["verdict"], "violated");
    let lap = &items(&result["trace"]["steps"])[result["trace"]["loop_start"].as_u64().unwrap() as usize..];
    assert!(lap.iter().any(|step| text(&step["fired"]).starts_with("lose_data")), "{lap:?}");
    let fair = examples().verdicts(&format!("bit.pnml --ltl '{RESPONSE}' --fair 'fire(deliver0, deliver1)'"));
    assert_eq!(fair, [format!("holds {RESPONSE}")]);
}

#[test]
fn fluents_follow_firings_and_token_counts() {
    let pending = "--fluent 'pending = fire(put), fire(get)' --spec 'AG (pending -> sending)' --spec 'AG !pending'";
    let verdicts = examples().verdicts(&format!("bit.pnml {pending}"));
    assert_eq!(verdicts, ["holds AG (pending -> sending)", "violated AG !pending"]);
    let rich =
        examples().verdicts("vending.pnml --fluent 'rich = coins == 3, coins == 0' --spec 'EF (rich && coins == 1)'");
    assert_eq!(rich, ["holds EF (rich && coins == 1)"]);
}

#[test]
fn an_unbounded_net_is_reported_and_still_checked() {
    let census = examples().run("states factory.pnml --format json").json();
    assert_eq!((&census["states"], &census["unbounded"]["lap"]), (&json!("infinite"), &json!(["make"])));
    let verdicts =
        examples().verdicts("factory.pnml --spec 'AG sold < 3' --spec 'EF `in stock` == 20' --check deadlock");
    assert_eq!(verdicts, ["violated AG sold < 3", "holds EF `in stock` == 20", "holds deadlock"]);
}

#[test]
fn a_property_set_gives_a_result_for_each_id() {
    let property = |(id, path)| {
        let formula =
            format!("<{path}><finally><is-fireable><transition>refill</transition></is-fireable></finally></{path}>");
        format!("<property><id>{id}</id><formula>{formula}</formula></property>")
    };
    let folder = examples();
    let set = [("may", "exists-path"), ("must", "all-paths")].map(property).concat();
    folder.write("set.xml", format!("<property-set>{set}</property-set>"));
    assert_eq!(folder.verdicts("vending.pnml --formulas set.xml"), ["holds may", "violated must"]);
    assert_contains(&folder.refusal("bit.pnml --formulas set.xml"), "unknown transition `refill`");
}

#[test]
fn exports_keep_the_behaviour() {
    let folder = examples();
    assert!(folder.run("model vending.pnml --emit aut").out.starts_with("des (0, 52, 25)\n(0, \"insert\", 1)\n"));
    assert_contains(&folder.run("model vending.pnml --emit dot").out, "[arrowhead=odot] [label=3]");
    folder.write("copy.pnml", folder.run("model vending.pnml --emit pnml").out);
    assert_eq!(folder.run("states copy.pnml").out, folder.run("states vending.pnml").out);
    folder.write("race.pnml", folder.run("model race.c --emit pnml").out);
    assert_eq!(folder.run("states race.pnml --format json").json()["bounded"], true);
}

#[test]
fn a_net_without_transitions_is_dead() {
    let ended = Folder::with(&[("a.pnml", r#"<pnml><net id="a"><place id="p"/></net></pnml>"#)]).run("a.pnml");
    assert_contains(&ended.out, "no transition is enabled");
}

#[test]
fn what_only_c_has_is_refused() {
    let folder = examples();
    assert_contains(&folder.refusal("vending.pnml --thread brew"), "need C files");
    assert_eq!(folder.run("factory.pnml --spec 'AG sold == 0' --save-trace run.json").status, 1);
    assert_contains(&folder.refusal("replay run.json"), "cverify simulate --along");
}

#[test]
fn a_loop_that_adds_tokens_is_a_counterexample() {
    let net = |arcs: &str| {
        format!(
            r#"<pnml><net id="n"><place id="idle"><initialMarking><text>1</text></initialMarking></place>
            <place id="done"/><place id="log"/><transition id="tick"/><transition id="finish"/>
            <arc source="idle" target="tick"/><arc source="tick" target="idle"/><arc source="tick" target="log"/>
            <arc source="idle" target="finish"/><arc source="finish" target="done"/>{arcs}</net></pnml>"#
        )
    };
    let folder =
        Folder::with(&[("unread.pnml", &net("")), ("read.pnml", &net(r#"<arc source="log" target="finish"/>"#))]);
    for file in ["unread.pnml", "read.pnml"] {
        for formula in ["F done == 1", "F (done == 1 || G log < 20)", "F fire(finish)", "G F (log == 3 || done == 1)"] {
            let report = folder.run(&format!("{file} --ltl '{formula}' --format json --timeout 60")).json();
            assert_eq!(report["results"][0]["verdict"], "violated", "{file} {formula}");
            assert!(report["results"][0]["trace"]["loop_start"].is_u64());
        }
        // With its places capped, the net has a loop below 20 tokens. The net itself has none.
        assert_ne!(folder.run(&format!("{file} --ltl 'F (done == 1 || log >= 20)' --timeout 2")).status, 1);
    }
    assert_eq!(folder.verdicts("unread.pnml --spec 'AF done == 1'"), ["violated AF done == 1"]);
}

#[test]
fn a_net_may_declare_its_encoding_and_entities() {
    let net = |head: &str, id: &str| {
        format!(
            "{head}<pnml><net id='n'><place id='{id}'><initialMarking><text>1</text></initialMarking></place></net></pnml>"
        )
    };
    let folder = Folder::with(&[("entity.pnml", &net("<!DOCTYPE pnml [<!ENTITY shut 'fermée'>]>", "&shut;"))]);
    let latin1 = net("<?xml version='1.0' encoding='ISO-8859-1'?>", "fermée");
    folder.write("latin1.pnml", latin1.chars().map(|letter| letter as u8).collect::<Vec<_>>());
    for file in ["entity.pnml", "latin1.pnml"] {
        assert_eq!(folder.run(&format!("{file} --spec 'AG `fermée` == 1'")).status, 0, "{file}");
    }
    folder.write("name", "p");
    let large = format!("<!DOCTYPE pnml [<!ENTITY e '{}'>]>", "p".repeat(100_000));
    for (text, message) in [
        (net("<!DOCTYPE pnml [<!ENTITY e SYSTEM 'name'>]>", "&e;"), "unknown entity"),
        (net(&large, &"&e;".repeat(1000)), "more than 64 MiB"),
        (net("<!DOCTYPE pnml [<!ATTLIST arc type CDATA 'inhibitor'>]>", "p"), "default values"),
        (net("<?xml version='1.0' encoding='runes'?>", "p"), "encoding `runes`"),
    ] {
        folder.write("bad.pnml", text);
        assert_contains(&folder.refusal("bad.pnml"), message);
    }
}

#[test]
fn a_coloured_net_is_asked_and_answered_in_its_own_names() {
    // Nobody eats: each thinks or waits, in 8 ways. One of three eats: her neighbour thinks, and the third does either.
    assert_eq!(examples().run("states table.pnml --format json").json()["states"], "14");
    let specs = ["AG eating <= 1", "EF `waiting(cleo)` + `eating(ann)` == 2", "EF `waiting(bea)` + `eating(ann)` == 2"];
    let asked: String = specs.iter().map(|spec| format!(" --spec '{spec}'")).collect();
    let ended =
        examples().run(&format!("table.pnml{asked} --spec 'AG (eating == 1 -> enabled(finish))' --format json"));
    let verdicts = Vec::from_iter(items(&ended.json()["results"]).iter().map(|it| text(&it["verdict"]).to_owned()));
    assert_eq!(verdicts, ["holds", "holds", "violated", "holds"]);
    let deadlock = examples().run("table.pnml").out;
    assert_contains(&deadlock, "fire take_own(p=bea)");
    assert_contains(&deadlock, "Last marking: waiting(ann) = 1, waiting(bea) = 1, waiting(cleo) = 1");
}

#[test]
fn the_unfolding_of_a_hundred_philosophers_has_three_events_for_each() {
    let (folder, guests) =
        (examples(), String::from_iter((3..100).map(|it| format!(r#"<feconstant id="guest{it}"/>"#))));
    folder.write(
        "large.pnml",
        folder.read("table.pnml").replace("</cyclicenumeration>", &(guests + "</cyclicenumeration>")),
    );
    let exclusion = "--spec 'AG `eating(ann)` + `eating(bea)` <= 1'";
    let report =
        folder.run(&format!("large.pnml --check deadlock {exclusion} --engine unfolding --format json")).json();
    assert_eq!([&report["results"][0]["verdict"], &report["results"][1]["verdict"]], ["violated", "holds"]);
    // Each `finish` gives the first marking back. Before the events there are 200 tokens, and they give 1, 1 and 3.
    assert_eq!(report["results"][1]["statistics"], json!({"events": 300, "cut-offs": 100, "conditions": 700}));
    assert_eq!(folder.run("model table.pnml --emit unfolding").out.matches("dashed").count(), 3);
    assert_contains(&folder.run("vending.pnml --engine unfolding").out, "an unfolding needs a");
}

#[test]
fn step_graphs_are_no_larger_than_the_published_ones() {
    let folder = examples();
    let count = |line: &str| text(&folder.run(&format!("states {line} --format json")).json()["states"]).to_owned();
    let scheduler = (BigUint::from(300u32) << 300u32).to_string();
    for (net, markings, published) in
        [("scheduler", &*scheduler, 301), ("dinner", "103681", 227), ("database", "196831", 31), ("ring", "35840", 51)]
    {
        assert_eq!(count(&format!("{net}.pnml")), markings);
        let steps: u32 = count(&format!("{net}.pnml --reduction steps")).parse().unwrap();
        assert!(steps <= published, "{net}: {steps}");
        let verdict = if net == "dinner" { "violated deadlock" } else { "holds deadlock" };
        assert_eq!(folder.verdicts(&format!("{net}.pnml --engine explicit --reduction steps")), [verdict]);
    }
}

#[test]
fn symmetric_markings_are_counted_and_searched_once() {
    let folder = examples();
    // Nothing happens, or one site updates and each of nine others is at one of three stages: 1 + C(11, 2) classes.
    assert_eq!(folder.run("states database.pnml --format json").json()["classes"], "56");
    // Rotations leave 4 classes of the 8 markings in which nobody eats, and 2 of the other 6.
    assert_eq!(folder.run("states table.pnml --format json").json()["classes"], "6");
    let properties = "--spec 'AG EF free == 1' --ltl 'G F `waiting(1)` == 1' --engine symmetry";
    assert_eq!(
        folder.verdicts(&format!("database.pnml {properties}")),
        ["holds AG EF free == 1", "violated G F `waiting(1)` == 1"]
    );
    // Naming a coloured transition tells none of its bindings apart.
    assert_eq!(
        folder.verdicts("database.pnml --spec 'AG waiting <= 1' --spec 'AG !fire(finish)' --engine symmetry"),
        ["holds AG waiting <= 1", "violated AG !fire(finish)"]
    );
}

#[test]
fn any_number_of_processes_is_proved_or_the_fewest_that_fail_are_found() {
    let folder = examples();
    let any = "mutex.pnml --tokens idle=any";
    assert_eq!(
        folder.verdicts(&format!("{any} --spec 'AG critical <= 1' --check deadlock")),
        ["holds AG critical <= 1", "holds deadlock"]
    );
    assert_contains(&folder.run(&format!("{any} --spec 'AG waiting + critical < 12'")).out, "idle = 12: the fewest");
    assert_contains(&folder.run("mutex.pnml --tokens idle=0..").out, "idle = 0: the fewest");
    assert_contains(
        &folder.run(&format!("{any} --tokens lock=any --spec 'AG critical <= 2'")).out,
        "idle = 3, lock = 3",
    );
    // Some or none are idle, some or none wait, and the lock is held or not; but there is at least one process.
    assert_eq!(folder.run(&format!("states {any} --format json")).json()["parameterised"]["nodes"], 7);
    assert_contains(&folder.run(&format!("model {any} --emit markings")).out, r"idle ≥ 1\nwaiting ≥ 1\ncritical = 1");
    // With the lock free, 0 to n wait; with it held, 0 to n - 1.
    assert_eq!(folder.run("states mutex.pnml --tokens idle=1000 --format json").json()["states"], "2001");
    assert_contains(&folder.refusal(&format!("{any} --spec 'EF waiting == 2'")), "only deadlock and `AG`");
    assert_contains(&folder.refusal(&format!("model {any}")), "one initial marking");
    folder.write("one.pnml", r#"<pnml><net id="one"><place id="p"/></net></pnml>"#);
    assert_contains(&folder.refusal("one.pnml --tokens p=any --check stable-marking"), "one initial marking");
    let many = Vec::from_iter((1..12).map(|most| format!("AG critical <= {most}"))).join(" && ");
    assert_eq!(folder.verdicts(&format!("{any} --spec '{many}'")), [format!("holds {many}")]);
    assert_contains(&folder.run(&format!("{any} --engine bmc")).out, "no engine that was asked for");
    assert_contains(&folder.refusal("mutex.pnml --tokens idel=any"), "did you mean `idle`");
}

#[test]
fn a_net_that_is_too_large_to_expand_is_checked_without() {
    let folder = examples();
    folder.write("large.pnml", folder.read("database.pnml").replace(r#"end="10""#, r#"end="1500""#));
    let specs = ["AG waiting <= 1", "AG performing < 3", "EF (waiting == 1 && !enabled(update))"];
    let asked: String = specs.iter().map(|spec| format!(" --spec '{spec}'")).collect();
    let report = folder.run(&format!("large.pnml{asked} --format json")).json();
    assert_eq!(
        Vec::from_iter(items(&report["results"]).iter().map(|it| text(&it["verdict"]))),
        ["holds", "violated", "holds"]
    );
    assert_contains(text(&report["results"][1]["trace"]["steps"][0]["fired"]), "update(s=");
    assert_eq!(folder.verdicts("large.pnml --spec 'AG waiting <= 1' --jobs 1"), ["holds AG waiting <= 1"]);
    assert_contains(&folder.refusal("model large.pnml"), "the net expands past the limits");
}

#[test]
fn the_contests_examinations_are_checks() {
    let (folder, all) = (examples(), "--check one-safe,quasi-liveness,liveness,stable-marking");
    let verdicts = |net: &str| {
        folder.verdicts(&format!("{net} {all}")).iter().map(|it| it.starts_with("holds")).collect::<Vec<_>>()
    };
    assert_eq!(verdicts("mutex.pnml --tokens idle=1"), [true, true, true, false]);
    assert_eq!(verdicts("mutex.pnml --tokens lock=0"), [false, false, false, true]);
    assert_eq!(verdicts("dinner.pnml"), [false, true, false, false]);
    assert_contains(&folder.refusal("race.c --check liveness"), "needs a Petri net");
    assert_eq!(folder.run("bounds mutex.pnml --tokens idle=40").out, "idle: 40\nwaiting: 40\ncritical: 1\nlock: 1\n");
    assert_contains(&folder.refusal("bounds mutex.pnml --fluent 'f = idle == 0, idle == 1'"), "takes no property");
    assert_contains(&folder.run("bounds factory.pnml").out, "in stock: any number");
    let bound = "<place-bound><place>eating</place><place>has_right</place></place-bound>";
    folder.write(
        "set.xml",
        format!("<property-set><property><id>b</id><formula>{bound}</formula></property></property-set>"),
    );
    // Whoever ate last had two forks, so not all eight can be past eating.
    assert_eq!(folder.run("bounds dinner.pnml --formulas set.xml").out, "b: 7\n");
}

#[test]
fn ctl_star_nests_path_formulas() {
    let folder = examples();
    // The first process can stay away for ever only if another goes round; one process alone must come back.
    let specs = "--spec 'E (G F critical == 1 && G waiting <= 1)' --spec 'AG E (F G waiting >= 1)' --spec 'A (F G idle == 0) || AG EF idle == 2'";
    for engine in ["auto", "symbolic", "explicit", "local"] {
        let holds = |net: &str| {
            Vec::from_iter(
                folder.verdicts(&format!("{net} {specs} --engine {engine}")).iter().map(|it| it.starts_with("holds")),
            )
        };
        assert_eq!(holds("mutex.pnml --tokens idle=3"), [true, true, true], "{engine}");
        assert_eq!(holds("mutex.pnml --tokens idle=1"), [true, false, false], "{engine}");
    }
}
