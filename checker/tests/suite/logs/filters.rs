use super::check;

#[test]
fn filters_give_events_at_the_raw_line() {
    for (filter, expected) in [
        ("select(.n > 1) | {action: \"Ring\", args: [.n]}", "2:Ring(n=2); 4:Ring(n=3); silent 1"),
        ("select(.n == 2) | range(.n) | {state: {total: .}}", "2:Any total=0; 2:Any total=1; silent 2"),
        ("foreach inputs as $r (0; . + $r.n; {state: {total: .}})", "1:Any total=1; 2:Any total=3; 4:Any total=6"),
        ("{constants: {Prices: 1}}, (inputs | select(.n == 2) | {action: \"Clear\"})", "Prices==1; 2:Clear; silent 2"),
        ("select(.n == 1) | {state: {total: \"inputs\"}} # inputs", "1:Any total=\"inputs\"; silent 2"),
        ("select(.n == 3 and .a.b == null) | {state: {total: input_filename}}", "4:Any total=\"log\"; silent 2"),
        ("empty", "silent 3; error 0: the log has no event"),
        (".n", "error 1: an event must be a JSON object"),
        ("if .n == 2 then error(\"no\") else {action: \"Clear\"} end", "1:Clear; error 2: the filter fails"),
        ("{action: \"Clear\"}, halt", "1:Clear; error 1: the filter halts"),
        ("first(inputs) | {action: \"Clear\"}", "1:Clear; error 2: the filter ends without reading"),
        ("def f: 1 + f; f", "error 1: the filter recurses too deeply"),
        (r#""[" * 1000000 + "]" * 1000000 | fromjson"#, "error 1: the filter fails: ~more than 100"),
        ("{action:\n nope}", "error 2: jq has no filter `nope`"),
        ("{action: ", "error 1: the filter is not valid jq"),
        ("import \"a\" as $a; $a", "error 1: a filter cannot import"),
        ("include \"a\"; .", "error 1: a filter cannot import"),
    ] {
        check(&["--map", filter], &[("{'n':1}\n{'n':2}\n\n{'n':3}\n", expected)]);
    }
}

#[test]
fn a_filter_cannot_hide_a_bad_record() {
    for filter in [".", "inputs", "try inputs catch empty", "inputs?"] {
        check(
            &["--map", filter],
            &[
                ("{'action':'Clear'}\n{'action':\n", "1:Clear; error 2: the record is cut short"),
                (
                    "{'action':'Clear'}\n{'a':1,'a':2}\n{'action':'Clear'}",
                    "1:Clear; error 2: the key `a` appears twice",
                ),
                ("{'action':'Clear'}\n{'a':NaN}\n", "1:Clear; error 2: the record is not valid JSON"),
            ],
        );
    }
}

#[test]
fn a_deeply_nested_filter_compiles() {
    let filter = format!("{}.{}", "(".repeat(20_000), ")".repeat(20_000));
    check(&["--map", &filter], &[("{'action':'Clear'}", "1:Clear")]);
}

#[test]
fn filters_compute_what_jq_does() {
    for (filter, result) in [
        ("[2 | IN(1, 2), IN(3), IN(4, 5; 5)]", "[true,false,true]"),
        ("[{id: 1}] | INDEX(.id)", r#"{"1":{"id":1}}"#),
        (r#"[([1, null, "a", false], []) | join("-")]"#, r#"["1--a-false",""]"#),
        (r#"[{name: "a", value: false}, {Key: "b", Value: 2}] | from_entries"#, r#"{"a":false,"b":2}"#),
        ("[1, 2, 3, 4] | [del(.[0, 1]), del(.[1:3]), del(.[] | select(. > 2))]", "[[3,4],[1,4],[1,2]]"),
        ("{a: {b: 1, c: 2}} | del(.a.b, .z)", r#"{"a":{"c":2}}"#),
        ("{a: 0, b: 1, c: 2, d: 3} | [del(.a)[], (.b |= empty)[]]", "[1,2,3,0,2,3]"),
        (r#""añb" | [test("Ñ|B"; "i"), test("B"; null), test("a ñ"; "x"), test("^b")]"#, "[true,false,true,false]"),
        (r#""ñab ab" | [match("a(b)"; "g") | .offset, .length, .captures[0].offset]"#, "[1,2,2,4,2,5]"),
        (r#""ba" | [match("(?:(a)|(b))+").captures[] | .offset, .name]"#, "[1,null,0,null]"),
        (r#""ab" | match("(x)?b").captures"#, r#"[{"offset":-1,"length":0,"string":null,"name":null}]"#),
        (r#""ab" | capture("(?<m>x)?(?<n>b)")"#, r#"{"m":null,"n":"b"}"#),
        (r#""ab b" | [scan("(a)?(b)"), scan("a?b")]"#, r#"[["a","b"],[null,"b"],"ab","b"]"#),
        (
            r#""a, b,c" | [splits(", *"), sub(","; ";"), gsub("(?<l>[ab])"; .l + .l)]"#,
            r#"["a","b","c","a; b,c","aa, bb,c"]"#,
        ),
        (r#""baa" | [match("a*"; "gn").string]"#, r#"["aa"]"#),
        (r#"[range(300) as $i | "7" | select(test("^\($i)$"))]"#, r#"["7"]"#),
        (r#""a," * 100000 | [splits(",+")] | length"#, "100001"),
        (r#""a" | [try test("(") catch "no", try test("a"; "q") catch "no"]"#, r#"["no","no"]"#),
        (r#"null | setpath(["a", "b"]; [1]) | setpath(["a", "b", 0]; 2)"#, r#"{"a":{"b":[2]}}"#),
        ("input_line_number", "1"),
        (r#"[null, true, 1.5, "", [], {} | type]"#, r#"["null","boolean","number","string","array","object"]"#),
        (
            r#"[{b: 0}, {a: 2}, {a: 1}, {}, [1], [], "b", "a", 2, true, false, null] | sort"#,
            r#"[null,false,true,2,"a","b",[],[1],{},{"a":1},{"a":2},{"b":0}]"#,
        ),
        (r#""añb€c" | [length, .[1:4], .[-2:], .[4:1], index("b"), (.[1:2] = "n")]"#, r#"[5,"ñb€","€c","",2,"anb€c"]"#),
        (
            "[1, 2, 3] | [.[-1], .[3], .[-4], .[-9:9], (.[1:] = [7]), (.[0] += 1)]",
            "[3,null,null,[1,2,3],[1,7],[2,2,3]]",
        ),
        ("[1, 2, 1, 2] | [indices(1), indices([2, 1]), has(3), has(4), . - [1]]", "[[0,2],[1],true,false,[2,2]]"),
        ("[1, 3] | [bsearch(3, 2), path(.[] | select(. > 1))]", "[1,-2,[1]]"),
        (r#"{a: [1, null]} | [paths(numbers), path(.b.c), (paths | length)]"#, r#"[["a",0],["b","c"],1,2,2]"#),
        (r#"["a,,b" / ",", "añ" / "", "" / ",", "ab" * 2, "a" * 0]"#, r#"[["a","","b"],["a","ñ"],[],"abab",null]"#),
        ("{a: {b: 1}, c: 1} | [. * {a: {d: 2}}, . + {a: 3}]", r#"[{"a":{"b":1,"d":2},"c":1},{"a":3,"c":1}]"#),
        (r#"{a: ["xyz", 1]} | [contains({a: ["y"]}, {a: [2]}, {b: 1})]"#, "[true,false,false]"),
        (r#"{a: [1.50, "\"\n", null], b: true} | tojson"#, r#""{\"a\":[1.50,\"\\\"\\n\",null],\"b\":true}""#),
        (
            r#"[7 % 2, -(3), (-4 | length), (try (1 % 0) catch "no"), 4294967296 * 4294967296]"#,
            r#"[1,-3,4,"no",18446744073709551616]"#,
        ),
        ("def twice(f): f | f; def down(f): if . > 0 then f | down(f) end; 5 | down(twice(. - 1))", "-1"),
        ("reduce range(100000) as $i ({}; .[$i | tostring] = [$i]) | length", "100000"),
        (r#"[" [1, {}] ", "7", "1.5", "null", "[", 1 | try fromjson catch "no"]"#, r#"[[1,{}],7,1.5,null,"no","no"]"#),
    ] {
        let filter = format!(r#"({filter}) | if . == {result} then {{action: "Clear"}} else error(tojson) end"#);
        check(&["--map", &filter], &[("{'n':1}", "1:Clear")]);
    }
}
