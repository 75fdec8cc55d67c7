"""What is stored, in the form that the command line, the site and the audit give it."""
