use super::{check, read_files};

#[test]
fn another_kind_is_told_its_flag() {
    check(
        &[],
        &[
            ("{'vars':['total'],'states':[{'total':0}]}", "ignored vars; ignored states; error 1: ~--input itf"),
            ("{'counterexample':{'state':[[1,{'total':0}]]}}", "ignored counterexample; error 1: ~--input tlc"),
            ("{'event':'Ring','event_args':[1]}", "ignored event; ignored event_args; error 1: ~--input updates"),
            ("{'total':[{'op':'Add','path':[],'args':[1]}]}", "ignored total; error 1: ~--input updates"),
            ("{'states':{'total':0}}", "ignored states; error 1: ~did you mean `state`"),
        ],
    );
}

#[test]
fn updates() {
    let add = "{'op':'Add','path':[],'args':[1]}";
    check(
        &["--input", "updates"],
        &[
            (&format!("{{'event':'Ring','event_args':[1],'total':[{add},{add}],'queue':[]}}"), "1:Ring(n=1) total+2"),
            (&format!("{{'clock':1,'sender':'a','total':[{add}]}}"), "1:Any total+1; ignored clock; ignored sender"),
            ("{'event':'Stuttering'}\n{'event':'__exception','desc':'x'}", "1:Stutter; 2:Any!; ignored desc"),
            (&format!("{{'event':'Clear','sum':[{add}]}}"), "error 1: Till has no variable `sum`"),
            ("{'event':'Clear','Total':[]}", "error 1: ~did you mean `total`"),
            ("{'event':'Ring','event_arg':[1]}", "~error 1: ~did you mean `event_args`"),
            ("{'total':[]}", "error 1: the event has no action"),
            ("{'total':1}", "error 1: a variable must have an array"),
            ("{'total':[{'op':'Updat','path':[],'args':[1]}]}", "error 1: ~did you mean `Update`"),
            ("{'total':[{'op':'Update','path':[],'args':[]}]}", "error 1: `Update` takes 1 argument"),
            ("{'total':[{'op':'Update','args':[1]}]}", "error 1: an update must be"),
        ],
    );
}

#[test]
fn itf() {
    check(
        &["--input", "itf"],
        &[
            (
                "{'params':['Prices'],'loop':0,'states':[\n{'#meta':{},'Prices':2,'total':0},\n{'total':1,'mbt::a':1}]}",
                "Prices==2; 2:Initial total=0; 3:Any total=1; unchecked ~`loop`",
            ),
            ("{'params':['Prices'],'states':[{'Prices':2,'total':0},\n{'Prices':3}]}", "~error 2: ~`Prices` differs"),
            ("{'states':[{'total':0},\n{'total':{'#unserializable':'Nat'}}]}", "1:Initial total=0; error 2:"),
            ("{'vars':['total','mbt::a'],'states':[{'total':0},\n{'queue':[]}]}", "~error 2: this state lacks `total`"),
            ("{'states':[{'#meta':{}}]}", "error 1: this state has no variable"),
            ("{'states':[]}", "error 0: the log has no event"),
            ("{'action':'Clear'}", "error 1: an ITF trace has"),
        ],
    );
    let files = [("t.itf.json", br#"{"states":[{"total":0}]}"#.to_vec())];
    assert_eq!(read_files(&[], &files, &["t.itf.json"]), ["t.itf.json => 1:Initial total=0"]);
}

#[test]
fn tlc() {
    check(
        &["--input", "tlc"],
        &[
            ("{'counterexample':{'state':[[1,{'total':0}],[2,{'total':1}]]}}", "1:Initial total=0; 1:Any total=1"),
            ("{'state':[[1,{'total':0}]],'action':[[]]}", "1:Initial total=0; unchecked ~loop"),
            ("{'state':[[1,{'total':0}],\n[3,{'total':1}]]}", "1:Initial total=0; error 2: `[2, {...}]` is expected"),
        ],
    );
}
