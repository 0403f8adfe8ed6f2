from tests.support.a2a_client import file_part

CSV = b"quarter,revenue_musd,costs_musd\n2025-Q1,388.2,301.4\n2025-Q2,412.5,322.9\n"
REVENUE = file_part("revenue.csv", CSV, "text/csv")
QUESTION = "What was revenue in 2025-Q2?"
RIGHT = "Revenue was $412.5 million in 2025-Q2."
WRONG = "Costs were $311.9 million in 2025-Q1."
