#pragma once

#include "engine/dataset/image_edits.h"
#include "ui/document/document.h"

#include <QDialog>

class QComboBox;

namespace headroom::ui {

class Gallery;

/// The suggestions of all images as crops, one class at a time and best first, to accept or reject
/// many at once. It deletes itself when it is closed.
class SuggestionGrid : public QDialog {
    Q_OBJECT

public:
    SuggestionGrid(Document& document, double confidence, QWidget* parent);

private:
    class Model;

    void listClasses();
    void decide(Decision decision);

    Document& m_document;
    double m_confidence;
    Model* m_model;
    Gallery* m_crops;
    QComboBox* m_class;
};

} // namespace headroom::ui
