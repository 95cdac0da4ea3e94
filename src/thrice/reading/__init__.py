"""All that a model sees or says: the digest, the writers, the reply, and the checks on it."""
