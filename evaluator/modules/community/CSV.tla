---- MODULE CSV ----
\* Native: CSVWrite CSVWriteRecord CSVRead CSVRecords
====
