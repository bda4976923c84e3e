"""The torch network: ECSpell's section 3.2, with mask probes and a channel score."""
