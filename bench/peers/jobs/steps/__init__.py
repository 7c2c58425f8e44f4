"""The shortest steps that the rules allow: a file for each tool, a function for each job."""
