PRAGMA foreign_keys = OFF;
PRAGMA application_id = 1212437041;
PRAGMA user_version = 1;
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
INSERT INTO "annotations" VALUES(3,2,1,5.0,5.0,50.0,50.0,0,1,NULL);
CREATE TABLE classes (
        id   INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE
    );
INSERT INTO "classes" VALUES(1,'cat');
INSERT INTO "classes" VALUES(2,'dog');
CREATE TABLE images (
        id       INTEGER PRIMARY KEY AUTOINCREMENT,
        file     TEXT NOT NULL UNIQUE,
        width    INTEGER NOT NULL CHECK (width > 0),
        height   INTEGER NOT NULL CHECK (height > 0),
        split    TEXT NOT NULL CHECK (split IN ('none', 'train', 'val', 'test')),
        labelled INTEGER NOT NULL
    );
INSERT INTO "images" VALUES(1,'a.png',100,80,'train',1);
INSERT INTO "images" VALUES(2,'b.png',100,80,'val',1);
INSERT INTO "images" VALUES(3,'c.png',100,80,'none',0);
CREATE TABLE import_problems (
        file    TEXT NOT NULL,
        message TEXT NOT NULL,
        UNIQUE (file, message)
    );
INSERT INTO "import_problems" VALUES('C:/projects/pets/c.png','this image has no labels, and counts as not labelled yet');
CREATE INDEX annotations_by_image ON annotations (image_id);
