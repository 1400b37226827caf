# What jq has and jaq lacks, is slow at, or defines otherwise with no error to show it.

def null: _null;
def true: _true;
def false: _false;
def empty: _empty;
def type: _type;
def select(f): if f then . else empty end;
def not: if . then false else true end;

def IN(values): . as $input | any(values; . == $input);
def IN(source; values): any(source | IN(values); .);
def INDEX(rows; key): reduce rows as $row ({}; .[$row | key | tostring] = $row);
def INDEX(key): INDEX(.[]; key);

def join($separator):
  reduce (.[] | if . == null then "" else tostring end) as $part (null; if . then . + ($separator + $part) else $part end)
  // "";

def scan(pattern; flags): matches(pattern; "g" + flags)[] | if length > 1 then [.[1:][].string] else .[0].string end;
def scan(pattern): scan(pattern; "");

def from_entries:
  reduce .[] as $entry ({};
    .[$entry | .key // .name // .Key // .Name | tostring] = ($entry | if has("value") then .value else .Value end));

# From the back, so that no deletion moves what a later one points at.
def delpaths($paths): reduce ($paths | unique | reverse[]) as $path (.; getpath($path) |= empty);
def del(f): delpaths([path(f)]);

# It makes the objects that are missing on the way.
def setpath($path; $value):
  if $path == [] then $value else (. // {}) | .[$path[0]] |= setpath($path[1:]; $value) end;
