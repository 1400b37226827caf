# What jq has and jaq lacks, or defines otherwise with no error to show it.

def IN(values): . as $input | any(values; . == $input);
def IN(source; values): any(source | IN(values); .);
def INDEX(rows; key): reduce rows as $row ({}; .[$row | key | tostring] = $row);
def INDEX(key): INDEX(.[]; key);

def fromjson: _fromjson;

def join($separator):
  reduce (.[] | if . == null then "" else tostring end) as $part (null; if . then . + $separator + $part else $part end)
  // "";

def from_entries:
  reduce .[] as $entry ({};
    .[$entry | .key // .name // .Key // .Name | tostring] = ($entry | if has("value") then .value else .Value end));

# From the back, so that no deletion moves what a later one points at.
def delpaths($paths): reduce ($paths | unique | reverse[]) as $path (.; getpath($path) |= empty);
def del(f): delpaths([path(f)]);

# It makes the objects that are missing on the way.
def setpath($path; $value):
  if $path == [] then $value else (. // {}) | .[$path[0]] |= setpath($path[1:]; $value) end;
