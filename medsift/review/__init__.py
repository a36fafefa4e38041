"""What people add to an index: marks, saved cohorts and their reviews, judgements, history and the audit trail."""
