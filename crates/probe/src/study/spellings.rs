//! Different values of a field, each in two spellings that one kind takes for equal.

use schema_engine::terraform::cty::CtyType;
use schema_overlay::probed::Respelling;
use schema_runtime::Value;

use super::candidates;
use super::fields::Field;

/// One whole value of a field: as a service is likely to store it, and in another spelling.
pub(super) type Spellings = [Value; 2];

/// What makes three values of a form differ.
const VARIANTS: [&str; 3] = ["1", "2", "3"];
const WORDS: [&str; 3] = ["probea", "probeb", "probec"];
/// A provider may fall back on a loose comparison for text that it cannot parse, as a word is.
const PARSED_TEXTS: [&str; 2] = ["<probe>a b</probe>", r#"{"probe":"a b"}"#];

/// The two spellings of a parser's kind, with `#` for a variant. The second takes several of the
/// kind's liberties at once, so that a provider which only drops white space does not pass.
fn forms_of(respelling: Respelling) -> Option<[&'static str; 2]> {
    Some(match respelling {
        Respelling::IamPolicy => [
            r#"{"Statement":[{"Action":["probe:A#","probe:B"],"Effect":"Allow","Resource":"*"}],"Version":"2012-10-17"}"#,
            r#"{"Version":"2012-10-17","Statement":[{"Resource":["*"],"Effect":"Allow","Action":["probe:B","probe:A#"]}]}"#,
        ],
        Respelling::Json => {
            [r#"{"more":"b","probe":"a#"}"#, "{\n  \"probe\": \"a#\",\n  \"more\": \"b\"\n}"]
        }
        Respelling::Yaml => ["more: b\nprobe: a#\n", "probe: 'a#'\nmore:   b\n"],
        Respelling::Xml => {
            [r#"<probe><a b="c">d#</a></probe>"#, "<probe>\n  <a b='c'>d#</a>\n</probe>"]
        }
        Respelling::Duration => ["#h", "#h0m0s"],
        Respelling::Timestamp => ["209#-01-01T00:00:00Z", "209#-01-01T01:00:00+01:00"],
        Respelling::Ip => ["2001:db8::#", "2001:0DB8:0:0::#"],
        Respelling::SelfLink => [
            "https://www.googleapis.com/compute/v1/projects/probe/global/probes/a#",
            "projects/probe/global/probes/a#",
        ],
        _ => return None,
    })
}

/// The series of values on which `respelling` can be tried, the likeliest first. Each has three
/// values, or all that an enum has.
pub(super) fn series_of(field: &Field<'_>, respelling: Respelling) -> Vec<Vec<Spellings>> {
    let is_enum = !field.facts.values.is_empty();
    let own = own_texts(field);
    let mut all = Vec::new();
    if respelling == Respelling::Order {
        all.push(in_either_order(field, &own));
    } else if is_enum {
        all.push(if respelling == Respelling::Case {
            respelled(field, &own, respelling)
        } else {
            Vec::new()
        });
    } else if let Some(forms) = forms_of(respelling) {
        all.push(filled_in(field, forms));
        all.extend(other_forms_of(respelling).map(|forms| filled_in(field, forms)));
        all.push(respelled(field, &own, respelling));
    } else {
        let series = respelled(field, &own, respelling);
        all.push(if series.is_empty() { respelled(field, &WORDS, respelling) } else { series });
    }
    all.retain(|series| series.len() > 1);
    for series in &mut all {
        series.truncate(VARIANTS.len());
    }
    all
}

/// A kind may have a second notation, which is all that some providers read.
fn other_forms_of(respelling: Respelling) -> Option<[&'static str; 2]> {
    match respelling {
        Respelling::Duration => Some(["PT#H", "PT#H0M"]),
        Respelling::Ip => Some(["2001:db8:#::/56", "2001:0DB8:#:0::/56"]),
        _ => None,
    }
}

/// Values on which a kind that edits any text must hold too, unless the field takes no such text.
pub(super) fn hard_cases(field: &Field<'_>, respelling: Respelling) -> Vec<Spellings> {
    let takes_any_text = field.pair == candidates::first_guess(&CtyType::String);
    if takes_any_text && matches!(respelling, Respelling::Case | Respelling::Spaces) {
        respelled(field, &PARSED_TEXTS, respelling)
    } else {
        Vec::new()
    }
}

/// An enum's members, or else the field's pair and a third of their form.
fn own_texts(field: &Field<'_>) -> Vec<String> {
    if !field.facts.values.is_empty() {
        return field.facts.values.clone();
    }
    let [Some(first), Some(second)] = field.pair.each_ref().map(Value::as_str) else {
        return Vec::new();
    };
    let mut others = first.chars();
    let mut third = String::new();
    for character in second.chars() {
        let is_shared = others.next() == Some(character);
        let can_rise = matches!(character, 'a'..='y' | 'A'..='Y' | '0'..='8');
        third.push(if is_shared || !can_rise {
            character
        } else {
            char::from(character as u8 + 1)
        });
    }
    let mut texts = vec![first.to_owned(), second.to_owned(), third];
    texts.dedup();
    texts
}

fn filled_in(field: &Field<'_>, forms: [&str; 2]) -> Vec<Spellings> {
    let spell = |variant| forms.map(|form| field.holding(&[form.replace('#', variant).into()]));
    VARIANTS.map(spell).into()
}

fn respelled(
    field: &Field<'_>,
    texts: &[impl AsRef<str>],
    respelling: Respelling,
) -> Vec<Spellings> {
    let mut series = Vec::new();
    for text in texts.iter().map(AsRef::as_ref) {
        if let Some(other) = respell(text, respelling).filter(|other| other != text) {
            series.push([text.into(), other.into()].map(|element| field.holding(&[element])));
        }
    }
    series
}

fn respell(text: &str, respelling: Respelling) -> Option<String> {
    Some(match respelling {
        Respelling::Case if text.contains(char::is_lowercase) => text.to_uppercase(),
        Respelling::Case => text.to_lowercase(),
        Respelling::Spaces if text.contains(' ') => text.replace(' ', ""),
        Respelling::Spaces => {
            let (start, end) = text.split_at_checked(text.len() / 2)?;
            format!("{start} {end}")
        }
        Respelling::Trim => format!(" {text}\n"),
        Respelling::TrailingDot => format!("{text}."),
        Respelling::TrailingSlash => format!("{text}/"),
        Respelling::Json if text.starts_with('{') => text.replacen(':', " : ", 1),
        _ => return None,
    })
}

fn in_either_order(field: &Field<'_>, texts: &[String]) -> Vec<Spellings> {
    let (Some(CtyType::List(_)), [a, b, c, ..]) = (field.member.plain_type(), texts) else {
        return Vec::new();
    };
    let list = |first: &str, second: &str| field.holding(&[first.into(), second.into()]);
    [[a, b], [b, c], [a, c]].map(|[one, two]| [list(one, two), list(two, one)]).into()
}
