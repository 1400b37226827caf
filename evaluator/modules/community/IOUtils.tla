---- MODULE IOUtils ----
\* Native: Serialize Deserialize IOEnv atoi
\* Native, and errors when evaluated: IOSerialize IODeserialize IOExec IOEnvExec IOExecTemplate IOEnvExecTemplate
LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC

zeroPadN(number, width) ==
    LET RECURSIVE Padded(_)
        Padded(digits) == IF Len(digits) < width THEN Padded("0" \o digits) ELSE digits
    IN  Padded(ToString(number))
====
