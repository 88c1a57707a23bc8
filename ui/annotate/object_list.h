#pragma once

#include "ui/annotate/image_editor.h"

#include <QListView>

namespace headroom::ui {

/// The image's objects and then its suggestions, with the same selection as the canvas.
class ObjectList : public QListView {
    Q_OBJECT

public:
    explicit ObjectList(ImageEditor& editor, QWidget* parent = nullptr);

signals:
    /// The user has picked something that lies there.
    void placeChosen(const headroom::Box& box);

private:
    class Model;

    void followEditor();
    void tellEditor();

    ImageEditor& m_editor;
    Model* m_model;
    bool m_isInStep = false; ///< One of the two is being made to follow the other.
};

} // namespace headroom::ui
