PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE finished (fingerprint TEXT PRIMARY KEY, rows TEXT NOT NULL);
INSERT INTO "finished" VALUES('437017081eff0bc37887e70a426ced850deb5be95f26c4bfafdff8f3e1807bfd','[{"accuracy": 0.6666666666666666, "train_accuracy": 0.6666666666666666, "rules": 2, "conditions": 2, "seconds": 0.024520383000000034}]');
INSERT INTO "finished" VALUES('261699f4eb4085cf46f7585ea55e311dfd490b9109f9e376e8653351bbc7279d','[{"accuracy": 0.6666666666666666, "train_accuracy": 0.6666666666666666, "rules": 2, "conditions": 2, "seconds": 0.0027325360000001186}]');
COMMIT;
