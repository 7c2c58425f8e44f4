"""`query_facts`: what a tab showed, as Datalog facts, and the engine that queries them."""
