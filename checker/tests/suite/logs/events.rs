use std::io::Cursor;

use tlatrace::log::{Field, locate};

use super::{check, open};

#[test]
fn events_are_decoded() {
    check(
        &[],
        &[
            (
                "{'ARGS':['a',2],'Action':'Join','State':{'total':0},'ts':1e999}",
                "1:Join(who=\"a\" item=2) total=0; ignored ts",
            ),
            ("{'action':'Join','args':{'clerk':'a','item.x[1]':2}}", "1:Join(clerk=\"a\" item..=2)"),
            ("{'action':'Join','args':{'Len(item.x)':2}}", "1:Join(Len(item.x)=2)"),
            ("{'action':'Clear','args':null,'repeat':true}", "1:Clear*"),
            (
                "{'action':'Init'}\n{'action':'Stuttering'}\n{'state':{'Idle':true}}",
                "1:Initial; 2:Stutter; 3:Any Idle=true",
            ),
            ("{'action':'Start','state':{'t\\u006ftal':0}}", "1:Initial total=0"),
            ("{'action':'Clear','state':{'total':0},'stats':1}", "1:Clear total=0; ignored stats"),
            ("{'state':{'queue[<<1, [a |-> 2]>>].x[\\'a]\\']':1,'queue[1, 2]':2}}", "1:Any queue...=1 queue.=2"),
            ("{'state':{'Serves(ann)':true,'Len(Tail(queue))':1}}", "1:Any Serves(ann)=true Len(Tail(queue))=1"),
            (
                "{'constants':{'Prices':1}}\n{'constants':{'Clerks':2}}\n{'action':'Clear'}",
                "Prices==1; Clerks==2; 3:Clear",
            ),
        ],
    );
}

#[test]
fn numbers_are_exact() {
    let huge = format!("1{}", "0".repeat(400));
    for (written, meant) in [
        ("3.0", "3"),
        ("-0", "0"),
        ("1e3", "1000"),
        ("1200E-2", "12"),
        ("0e99999999999", "0"),
        ("9007199254740993.0", "9007199254740993"),
        ("18446744073709551615", "18446744073709551615"),
        ("-9223372036854775809", "-9223372036854775809"),
        ("1.0000000000000000001", "1.0000000000000000001"),
        ("1e400", &huge),
        ("{'#bigint':'-12'}", "-12"),
    ] {
        for flags in [&[][..], &["--map", "."]] {
            check(flags, &[(&format!("{{'state':{{'total':{written}}}}}"), &format!("1:Any total={meant}"))]);
        }
    }
}

#[test]
fn nothing_passes_by_being_empty_or_misspelt() {
    for (event, message) in [
        ("{}", "no action and observes no value"),
        ("{'state':{},'repeat':true}", "no action and observes no value"),
        ("{'args':[],'state':{'total':1}}", "names no action"),
        ("{'action':'Ring','Arg':[1]}", "did you mean `args`"),
        ("{'actoin':'Ring','state':{'total':1}}", "did you mean `action`"),
        ("{'action':'Clear','repeats':true}", "did you mean `repeat`"),
        ("{'action':'Clear','Action':'Clear'}", "`Action` appears twice"),
        ("{'action':'Clear','ts':1,'ts':1}", "`ts` appears twice"),
        ("{'state':{'total':1,'tota\\u006c':1}}", "`total` appears twice"),
        ("{'state':{'queue':[{'a':1,'b':1,'c':1,'d':1,'e':1,'f':1,'g':1,'h':1,'i':1,'i':1}]}}", "`i` appears twice"),
        ("{'action':'Claer'}", "`Clear`"),
        ("{'action':null}", "must be a string"),
        ("{'action':'Idle'}", "not an action"),
        ("{'action':'Ring','args':[]}", "takes 1 argument, and is given 0"),
        ("{'action':'Ring','args':null}", "takes 1 argument, and is given 0"),
        ("{'action':'Join','args':{'itme':1}}", "did you mean `item`"),
        ("{'action':'Join','args':{'Len(itme)':1}}", "did you mean `item`"),
        ("{'action':'Stuttering','args':{'n':1}}", "takes no arguments"),
        ("{'action':'Init','repeat':true}", "cannot repeat"),
        ("{'action':'Clear','repeat':1}", "true or false"),
        ("{'action':'Clear','state':null}", "must be an object"),
        ("{'state':{'totl':1}}", "did you mean `total`"),
        ("{'state':{'Len(qeue)':4}}", "did you mean `queue`"),
        ("{'state':{'Append(qeue, 1)':4}}", "did you mean `queue`"),
        ("{'state':{'Serves':true}}", "takes 1 argument"),
        ("{'state':{'Clear':true}}", "about steps"),
        ("{'state':{'Noisy':true}}", "must be pure"),
        ("{'state':{'queue[1':1}}", "`]` is expected"),
        ("{'state':{'queue[]':1}}", "is missing"),
        ("{'state':{'total + 1':1}}", "not a path or a call"),
        ("{'state':{'total':1e999999999}}", "at most 100000 digits"),
        ("{'state':{'total':{'#bigint':'1.5'}}}", "not an integer"),
        ("{'state':{'queue':{'#set':[],'a':1}}}", "the only key"),
        ("{'state':{'queue':{'#map':[[1]]}}}", "pairs"),
        ("{'constants':{'Clerk':1}}", "did you mean `Clerks`"),
        ("{'constants':{},'action':'Clear'}", "a line of its own"),
    ] {
        check(&[], &[(event, &format!("~error 1: ~{message}"))]);
    }
    check(
        &[],
        &[
            ("{'action':'Clear'}\n{'action':'Init'}\n{'action':'Clear'}\n", "1:Clear; error 2: only the first event"),
            ("{'action':'Clear'}\n{'constants':{'Prices':1}}\n", "1:Clear; error 2: ~before any event"),
            ("{'constants':{'Prices':1}}\n", "Prices==1; error 0: the log has no event"),
        ],
    );
}

#[test]
fn fields_and_errors_are_located() {
    let line = r##"at 5 {"Action":"Join","args":["a",7],"state":{"Idle":false,"queue":[0,{"#map":[[1,22]]}]}}"##;
    let batch = open(&[], Cursor::new(line)).next_batch().unwrap().unwrap();
    let (text, demand) = (batch.origin(0).text, &batch.events[0].demand);
    for (field, part) in [
        (Field::Action, "\"Join\""),
        (Field::Argument(demand, 1), "7"),
        (Field::DerivedState("Idle"), "false"),
        (Field::Part(&Field::Observation(demand, 0), &[1, 0]), "22"),
    ] {
        assert_eq!(&text[locate(&text, field).unwrap()], part);
    }
    let error = open(&[], Cursor::new(r#"é {"state":{"totl":1}}"#)).header().unwrap_err();
    assert_eq!(&error.origin.unwrap().text[error.mark.unwrap()], "totl");
}
