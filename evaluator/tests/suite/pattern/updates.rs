//! The edits of the `updates` input kind.

use super::{pattern, reading};
use crate::value::value;
use tlatrace_evaluator::pattern::{Edit, EditOp, Pattern, edited};

/// Applies edits, each written `Op path args`, where the initial value is `[a |-> 0]`.
fn apply(old: &str, edits: &str) -> Option<Pattern> {
    let edit = |text: &str| {
        let words: Vec<_> = text.split(' ').collect();
        let (Pattern::Array(path), Pattern::Array(args)) = (pattern(words[1]), pattern(words[2])) else {
            panic!("{text}")
        };
        Edit { op: EditOp::named(words[0]).unwrap(), path, args }
    };
    edited(&value(old), &value("[a |-> 0]"), &edits.split("; ").map(edit).collect::<Vec<_>>(), &reading()).unwrap()
}

#[test]
fn plain_edits_give_exact_values() {
    for (old, edits, expected) in [
        ("1", "Add [] [4]; Sub [] [2]; Unchanged [] []", Some("3")),
        ("[a |-> 5, b |-> 6]", r#"Init ["a"] []"#, Some("[a |-> 0, b |-> 6]")),
        ("[a |-> 5, b |-> 6]", "InitRec [] []", Some("[a |-> 0, b |-> 6]")),
        ("[a |-> 5, b |-> 6]", r#"UpdateRec [] [{"b":1,"z":2}]"#, Some("[a |-> 5, b |-> 1]")),
        (
            "(m :> <<1>>)",
            r#"SetKey ["m"] [1,"a"]; SetKey ["m"] [9,0]; AppendElement ["m"] [2]"#,
            Some(r#"(m :> <<"a", 2>>)"#),
        ),
        (
            "{m, 1}",
            r#"RemoveElement [] ["m"]; AddElements [] [[1,2]]; AddElement [] [{"a":1}]"#,
            Some("{1, 2, [a |-> 1]}"),
        ),
        ("{1}", "Clear [] []", Some("{}")),
        (
            "<<3>>",
            "ClearBag [] []; AddElementToBag [] [7]; AddElementToBag [] [8]; RemoveElementFromBag [] [7]",
            Some("(7 :> 0 @@ 8 :> 1)"),
        ),
        ("<<1>>", "Update [2] [0]", None),
        ("1", "AddElement [] [0]", None),
    ] {
        assert_eq!(apply(old, edits), expected.map(|new| Pattern::Exact(value(new))), "{edits}");
    }
}

#[test]
fn ambiguous_edits_match_each_reading() {
    for (old, edits, matching, other) in [
        ("{1}", r#"AddElement [] ["m"]"#, r#"{1, m}; {1, "m"}"#, "{1}"),
        ("{}", r#"AddElements [] [["m","n","p_1","q_1","q_1"]]"#, "{m, n, p_1, q_1}", "{m, n, p_1}"),
        ("{}", "AddElement [] [[2,1]]; AddElement [] [[2,1]]", "{<<2, 1>>}; {{1, 2}}", "{<<1, 2>>}"),
        (
            "<<0, 0>>",
            "Update [1] [[2,1]]; AppendElement [1] [3]; ResetKey [] [2]",
            "<<<<2, 1, 3>>, n>>",
            "<<<<2, 1, 3>>, 0>>",
        ),
    ] {
        let matches = |text: &str| apply(old, edits).unwrap().matches(&value(text), &reading()).unwrap();
        assert!(matching.split("; ").all(matches) && !matches(other), "{edits}");
    }
}
