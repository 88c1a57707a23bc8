PRAGMA foreign_keys = OFF;
PRAGMA application_id = 1212437041;
PRAGMA user_version = 3;
CREATE TABLE annotations (
        id        INTEGER PRIMARY KEY AUTOINCREMENT,
        image_id  INTEGER NOT NULL REFERENCES images ON DELETE CASCADE,
        class_id  INTEGER NOT NULL REFERENCES classes,
        x         REAL NOT NULL,
        y         REAL NOT NULL,
        width     REAL NOT NULL CHECK (width > 0),
        height    REAL NOT NULL CHECK (height > 0),
        crowd     INTEGER NOT NULL,
        difficult INTEGER NOT NULL,
        parts     TEXT
    );
INSERT INTO "annotations" VALUES(1,1,1,10.5,20.0,30.0,40.0,0,0,'{"keypoints":[{"position":[20.0,30.0],"visibility":2}],"polygons":[[[10.5,20.0],[40.5,20.0],[40.5,60.0]]]}');
INSERT INTO "annotations" VALUES(2,1,2,50.0,10.0,40.0,40.0,1,0,NULL);
INSERT INTO "annotations" VALUES(3,2,1,5.0,5.0,50.0,50.0,0,0,NULL);
INSERT INTO "annotations" VALUES(4,2,2,60.0,5.0,20.0,20.0,0,1,NULL);
CREATE TABLE classes (
        id   INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE
    , colour INTEGER);
INSERT INTO "classes" VALUES(1,'cat',NULL);
INSERT INTO "classes" VALUES(2,'dog',16744448);
CREATE TABLE images (
        id       INTEGER PRIMARY KEY AUTOINCREMENT,
        file     TEXT NOT NULL UNIQUE,
        width    INTEGER NOT NULL CHECK (width > 0),
        height   INTEGER NOT NULL CHECK (height > 0),
        split    TEXT NOT NULL CHECK (split IN ('none', 'train', 'val', 'test')),
        labelled INTEGER NOT NULL
    , reviewed INTEGER NOT NULL DEFAULT 0, proposals TEXT);
INSERT INTO "images" VALUES(1,'a.png',100,80,'train',1,0,NULL);
INSERT INTO "images" VALUES(2,'b.png',100,80,'val',1,0,NULL);
INSERT INTO "images" VALUES(3,'c.png',100,80,'none',0,0,'[{"box":[1.0,2.0,30.0,40.0],"classId":2,"score":0.5}]');
CREATE TABLE import_problems (
        file    TEXT NOT NULL,
        message TEXT NOT NULL,
        UNIQUE (file, message)
    );
INSERT INTO "import_problems" VALUES('C:/projects/pets/instances_train.json','box 3 (''dog'') of ''a.png'' has no area, and was left out');
INSERT INTO "import_problems" VALUES('C:/projects/pets/c.png','this image has no labels, and counts as not labelled yet');
INSERT INTO "import_problems" VALUES('C:/projects/pets/d.png','this image has no labels, and counts as not labelled yet');
CREATE TABLE levels (
        black REAL NOT NULL,
        white REAL NOT NULL CHECK (white > black)
    );
INSERT INTO "levels" VALUES(0.0,4095.0);
CREATE INDEX annotations_by_image ON annotations (image_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('classes',2);
INSERT INTO "sqlite_sequence" VALUES('images',4);
INSERT INTO "sqlite_sequence" VALUES('annotations',4);
