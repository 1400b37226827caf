---- MODULE Json ----
\* Native: ToJson ToJsonArray ToJsonObject JsonSerialize ndJsonSerialize JsonDeserialize ndJsonDeserialize
====
