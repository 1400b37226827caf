---- MODULE Naturals ----
\* Native: Nat + - * ^ \div % < <= > >= ..
====
