//! Plurals and singulars as the Go bridge forms them, bad English included.

use std::{collections::HashMap, sync::LazyLock};

use parking_lot::Mutex;

/// Whole names, singular and plural, that follow no ending's rule.
const IRREGULAR: &str = "atlas:atlases beef:beefs cafe:cafes cookie:cookies corpus:corpuses foot:feet genie:genies \
    genus:genera goose:geese graffito:graffiti hero:heroes loaf:loaves money:monies mongoose:mongooses mythos:mythoi \
    niche:niches numen:numina ox:oxen penis:penises potato:potatoes tooth:teeth trilby:trilbys turf:turfs \
    wave:waves curve:curves foe:foes";

/// Whole names that are the same in both numbers.
const INVARIANT: &str = "amoyese bison borghese bream breeches britches buffalo cantus carp chassis clippers cod \
    coitus congoese contretemps corps debris diabetes djinn eland elk equipment faroese flounder foochowese gallows \
    genevese genoese gilbertese graffiti headquarters herpes hijinks hottentotese information innings jackanapes \
    kiplingese kongoese lucchese mackerel maltese mews moose mumps nankingese news nexus niasese pekingese people \
    piedmontese pincers pistoiese pliers portuguese proceedings rabies rhinoceros rice salmon sarawakese scissors \
    series shavese shears siemens species swine testes trousers trout tuna vermontese wenchowese whiting wildebeest \
    yengeese";
const INVARIANT_ENDINGS: &str = "media nese rese lese mese deer fish measles ois pox sheep";

const LATIN: &str = "alumn bacill cact foc fung nucle radi stimul syllab termin vir";
/// Stands for a `qu`, or any character but a vowel or `y`.
const CONSONANT: &str = "<consonant>";

/// After one of these stems, that ending becomes this one. The first rule that fits wins; `^` is the name's start.
type Rule = (&'static str, &'static str, &'static str);

const PLURALS: &[Rule] = &[
    ("quiz", "", "zes"),
    ("m l", "ouse", "ice"),
    ("matr vert ind", "ix", "ices"),
    ("matr vert ind", "ex", "ices"),
    ("x ch ss sh alias buffalo tomato", "", "es"),
    (CONSONANT, "y", "ies"),
    ("", "hive", ""),
    ("ffe", "", "s"),
    ("", "fe", "ves"),
    ("l r e", "f", "ves"),
    ("s ax cris test", "is", "es"),
    ("t i", "um", "a"),
    ("p", "erson", "eople"),
    ("m", "an", "en"),
    ("child", "", "ren"),
    (LATIN, "us", "i"),
    ("us", "", "es"),
    ("s ^", "", ""),
    ("", "", "s"),
];

const SINGULARS: &[Rule] = &[
    ("ss alias series news", "", ""),
    ("status alias fax tax wax", "es", ""),
    ("menu shoe slave ouse cache movie tive eau", "s", ""),
    ("quiz", "zes", ""),
    ("matr", "ices", "ix"),
    ("vert ind", "ices", "ex"),
    (LATIN, "i", "us"),
    (
        "cris ax test analys diagnos ^bas parenthes prognos synops thes",
        "es",
        "is",
    ),
    ("ause", "s", ""),
    ("o us x ch ss sh", "es", ""),
    ("m l", "ice", "ouse"),
    (CONSONANT, "ies", "y"),
    ("l r e", "ves", "f"),
    ("fve ove", "s", ""),
    ("", "ves", "fe"),
    ("t i", "a", "um"),
    ("p", "eople", "erson"),
    ("m", "en", "an"),
    ("child", "ren", ""),
    ("us", "", ""),
    ("", "s", ""),
];

/// A large provider repeats a few thousand names hundreds of thousands of times.
type Known = LazyLock<Mutex<HashMap<String, String>>>;

pub(crate) fn plural(name: &str) -> String {
    static KNOWN: Known = LazyLock::new(Mutex::default);
    remembered(&KNOWN, name, || inflect(name, irregulars(), PLURALS))
}

pub(crate) fn singular(name: &str) -> String {
    static KNOWN: Known = LazyLock::new(Mutex::default);
    remembered(&KNOWN, name, || match name.strip_suffix("Uses") {
        // Only a lower-case `uses` is taken for the plural of `us`.
        Some(stem) => format!("{stem}Use"),
        None => inflect(
            name,
            irregulars()
                .map(|(one, many)| (many, one))
                .chain([("people", "person")]),
            SINGULARS,
        ),
    })
}

fn remembered(known: &Known, name: &str, form: impl FnOnce() -> String) -> String {
    let mut known = known.lock();
    known
        .get(name)
        .cloned()
        .unwrap_or_else(|| known.entry(name.to_owned()).or_insert_with(form).clone())
}

fn irregulars() -> impl Iterator<Item = (&'static str, &'static str)> {
    IRREGULAR.split_whitespace().filter_map(|pair| pair.split_once(':'))
}

fn inflect(name: &str, mut irregulars: impl Iterator<Item = (&'static str, &'static str)>, rules: &[Rule]) -> String {
    let lower = name.to_ascii_lowercase();
    if let Some((_, to)) = irregulars.find(|(from, _)| *from == lower) {
        return format!("{}{}", &name[..1], &to[1..]);
    }
    if INVARIANT.split_whitespace().any(|word| word == lower) || ends_in(&lower, INVARIANT_ENDINGS) {
        return name.to_owned();
    }
    let apply = |(stems, from, to): &Rule| {
        let stem = lower.strip_suffix(from).filter(|stem| ends_in(stem, stems))?;
        Some(format!("{}{to}", &name[..stem.len()]))
    };
    rules.iter().find_map(apply).unwrap_or_else(|| name.to_owned())
}

fn ends_in(text: &str, endings: &str) -> bool {
    if endings == CONSONANT {
        return text.ends_with("qu") || text.ends_with(|c| !"aeiouy".contains(c));
    }
    endings.split(' ').any(|ending| {
        ending
            .strip_prefix('^')
            .map_or(text.ends_with(ending), |whole| text == whole)
    })
}

#[test]
fn names_inflect_as_on_the_go_bridge() {
    for pair in "rule:rules policy:policies key:keys index:indices status:statuses ingress:ingresses archive:arc \
        alias:aliases foot:feet left_foot:left_foots media:media criterium:criteria shelf:shelves tags:tags \
        radius:radii analysis:analyses"
        .split_whitespace()
    {
        let (one, many) = pair.split_once(':').unwrap();
        assert_eq!(plural(one), many);
    }
    for pair in "ipRules:ipRule metadata:metadatum caches:cache cookies:cookie setCookies:setCooky bases:basis \
        databases:database clauses:clause buses:bus keyUses:keyUse drives:drife moves:move menus:menu access:access \
        prefixes:prefix status:status people:person slices:slice"
        .split_whitespace()
    {
        let (many, one) = pair.split_once(':').unwrap();
        assert_eq!(singular(many), one);
    }
}
