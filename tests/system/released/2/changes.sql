PRAGMA user_version = 2;
ALTER TABLE classes ADD COLUMN colour INTEGER;
ALTER TABLE images ADD COLUMN reviewed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE images ADD COLUMN proposals TEXT;
UPDATE classes SET colour = 16744448 WHERE id = 2;
UPDATE images SET reviewed = 1 WHERE id = 1;
UPDATE images SET proposals = '[{"box":[1.0,2.0,30.0,40.0],"classId":2,"score":0.5}]' WHERE id = 3;
