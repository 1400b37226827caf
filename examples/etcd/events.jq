# From the lines of etcd's tracer to events of Cluster.tla.

# What a line says about its node, in parts, since a few lines are written halfway through a change.
def node: "[\(.nid | tojson)]";
def standing: {"currentTerm\(node)": .state.term, "state\(node)": .role};
def vote: {"votedFor\(node)": .state.vote};
def progress: {"Len(log\(node))": .log, "commitIndex\(node)": .state.commit};
def members($conf): {"config\(node).jointConfig": $conf};
def snapshot: standing + vote + progress + members(.conf);

def observe(values): {action: "Stuttering", state: values};
def step($action): {action: $action, args: {i: .nid}};
def step_to_here($action): step($action) + {state: snapshot};

# The fields of a line's message that the spec models.
def message:
  .msg
  | def entries($subtype): {"m.mtype": "AppendEntriesRequest", "m.msubtype": $subtype, "Len(m.mentries)": .entries};
    def previous: {"m.mprevLogIndex": .index, "m.mprevLogTerm": .logTerm};
    def commit: {"m.mcommitIndex": .commit};
    def answer($subtype): {"m.mtype": "AppendEntriesResponse", "m.msubtype": $subtype, "m.msuccess": (.reject | not)};
    {"m.msource": .from, "m.mdest": .to, "m.mterm": .term}
    + if .type == "MsgApp" then entries("app") + previous + commit
      elif .type == "MsgHeartbeat" then entries("heartbeat") + commit
      elif .type == "MsgSnap" then entries("snapshot") + previous
      elif .type == "MsgAppResp" then answer("app") + if .reject then {} else {"m.mmatchIndex": .index} end
      elif .type == "MsgHeartbeatResp" then answer("heartbeat")
      elif .type == "MsgVote" then
        {"m.mtype": "RequestVoteRequest", "m.mlastLogIndex": .index, "m.mlastLogTerm": .logTerm}
      elif .type == "MsgVoteResp" then {"m.mtype": "RequestVoteResponse", "m.mvoteGranted": (.reject | not)}
      else error("unknown message type \(.type)")
      end;

def with_message($action): {action: $action, args: ({i: .nid} + message)};

# The choices that lead to a message. Giving them saves trying every range of the leader's log.
def choices:
  .msg
  | {j: .to}
    + if .type == "MsgApp" then {from: (.index + 1), upTo: (.index + 1 + .entries)}
      elif .type == "MsgSnap" then {index: .entries}
      else {}
      end;

def send:
  if (.name | endswith("Response")) and .msg.to != .nid then
    # A vote is recorded after its answer is traced.
    with_message("HasAnswered") + {state: (standing + progress + members(.conf))}
  else
    choices as $choices | with_message("Sends") + {state: snapshot} | .args += $choices
  end;

def change_members:
  {AddNewServer: "AddNewServer", AddLearner: "AddLearner", RemoveServer: "DeleteServer"} as $actions
  | .nid as $leader
  | .prop.cc.changes
  | if length == 1 then {action: $actions[.[0].action], args: [$leader, .[0].nid]}
    else error("the spec changes one member at a time")
    end;

# Whether receiving this line's message has already made the node a follower.
def deposes:
  (.name | startswith("Receive"))
  and (.msg.term > .state.term or (.name == "ReceiveAppendEntriesRequest" and .role == "StateCandidate"));

# $last is the same node's line before this one.
def events($last):
  if .name | startswith("Send") then send
  elif .name | startswith("Receive") then
    observe(snapshot), with_message("Prepares") + {repeat: true}, with_message("Consumes")
  elif .name == "Ready" then step_to_here("Ready")
  elif .name == "Commit" then step_to_here("AdvanceCommitIndex")
  elif .name == "Replicate" then observe(snapshot), step("ClientRequest")
  elif .name == "ChangeConf" then observe(snapshot), change_members
  # etcd applies the committed changes one by one, where the spec goes straight to the last.
  elif .name == "ApplyConfChange" then observe(standing + vote + progress), step("ApplySimpleConfChange")
  elif .name == "BecomeCandidate" then step_to_here("Timeout")
  elif .name == "BecomeLeader" then step_to_here("BecomeLeader")
  elif .name == "BecomeFollower" then
    if $last | deposes then observe(standing) else step_to_here("StepDownToFollower") end
  elif .name == "InitState" then step_to_here("Restart")
  elif .name == "ReduceNextIndex" then empty
  else error("unknown event \(.name)")
  end;

# A node's first lines are its bootstrap, which the spec does not model. The last must agree with the initial state.
def boots: .name == "InitState" or .name == "BecomeFollower" or .name == "ApplyConfChange";
def booted: observe(standing + vote + progress + members([.prop.cc.newconf // .conf[0], []]));

foreach (inputs | select(.tag == "trace").event) as $line ({};
  .[$line.nid] |= {line: $line, last: .line, was_running: .running, running: (.running or ($line | boots | not))};
  .[$line.nid]
  | select(.running)
  | .last as $last
  | (select(.was_running | not) | $last | values | booted), ($line | events($last)))
