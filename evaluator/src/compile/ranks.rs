//! The order of strings, which is TLC's: that in which it first meets each word.
//!
//! It reads the values of the cfg, then parses every module, which brings their identifiers and numbers. Only then does
//! it come to the string literals, module by module, each after those that it imports.

use super::inputs::Settings;
use super::load::Files;
use crate::value::Names;

/// TLC meets these before any module.
const PREDEFINED: [&str; 4] = ["STRING", "FALSE", "TRUE", "BOOLEAN"];

/// For a built-in module: those that TLC's version of it instantiates, and the short words that it brings. These
/// are why "a" comes before "b", however they are written, in a spec that extends Naturals.
const BUILTIN_WORDS: &[(&str, &str, &str)] = &[
    ("Naturals", "", "a b n"),
    ("Integers", "", "a 0"),
    ("Sequences", "Naturals", "S 1 n s t i e m F 0"),
    ("FiniteSets", "Naturals Sequences", "S seq s n 1 CS T 0 x"),
    ("Bags", "Naturals", "B n 0 S e 1 B1 B2 d f elt x y i r s BB F"),
    ("TLC", "Naturals Sequences FiniteSets", "out val v n i d e x f g S w s p 1 j a b"),
    ("Json", "Sequences FiniteSets TLC", "F D d value val"),
    ("TLCExt", "TLC Integers", "a b err exp e s key n val v CE str expression bool closure var i"),
    ("Randomization", "Naturals FiniteSets", "k S T n i 1 5"),
    ("Folds", "", "op base f choose S iter s x"),
    ("Functions", "", "f S x narrow wide g T e t s a b M op base fun indices i 0"),
    ("FiniteSetsExt", "", "op base set x s 0 y 1 acc S A B P k Ts f T"),
    (
        "SequencesExt",
        "",
        "s i x S f 1 D j op set n m 0 e t old new seq I from to v elt l P prefix longest other a b base y \
         seqs flatten u last r suffix z match comp p q R T g",
    ),
    ("BagsExt", "Bags Integers Folds", "B x e 1 op base f choose handle pow n 0 S y"),
    (
        "IOUtils",
        "TLC Integers Sequences SequencesExt",
        "val compress compressed value dest options r stdout stderr src command env parameters atoi str i n \
         width s zeros 1 acc z",
    ),
];

/// What a module instantiates, and its words.
fn builtin_words(module: &str) -> (&'static str, &'static str) {
    BUILTIN_WORDS.iter().find(|(name, ..)| *name == module).map_or(("", ""), |&(_, imports, words)| (imports, words))
}

/// The words of a spec, in order.
pub fn ranked_names(settings: &Settings, files: &Files) -> Names {
    let mut order: Vec<&str> = settings.constant_words.iter().map(String::as_str).chain(PREDEFINED).collect();
    let flag_words = settings.flag_words.iter().map(String::as_str);
    // With no spec, the expression takes the place of the root module.
    if files.all[0].builtin {
        order.extend(flag_words.clone());
    }
    let mut instantiated = Vec::new();
    for file in &files.all {
        let words = file.words.iter().map(String::as_str);
        if file.builtin {
            let (imports, short_words) = builtin_words(&file.module.name.text);
            instantiated.extend(imports.split_whitespace());
            order.extend(short_words.split_whitespace());
            // The names of its operators are the same as in TLC's version, but those of their parameters are not.
            order.extend(words.filter(|word| word.len() > 2 && word.starts_with(char::is_uppercase)));
        } else {
            order.extend(words);
        }
    }
    order.extend(instantiated.into_iter().flat_map(|module| builtin_words(module).1.split_whitespace()));
    for file in files.imports_first().filter(|file| !file.builtin) {
        order.extend(file.strings.iter().map(String::as_str));
    }
    order.extend(flag_words.chain(settings.flag_strings.iter().map(String::as_str)));

    let mut names = Names::default();
    for word in order {
        names.intern(word);
    }
    names
}
