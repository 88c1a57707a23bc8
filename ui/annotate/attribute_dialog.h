#pragma once

#include "ui/annotate/image_editor.h"

#include <QDialog>

class QCheckBox;
class QSpinBox;
class QTableWidget;

namespace headroom::ui {

/// Edits the flags, the track id and the attributes of the selected objects. It shows those of the
/// first, and gives the others only what is changed. It deletes itself when it is closed.
class AttributeDialog : public QDialog {
    Q_OBJECT

public:
    /// At least one object must be selected.
    AttributeDialog(ImageEditor& editor, QWidget* parent);

    void accept() override;

private:
    void addRow(const QString& name, const QString& value);
    QString textAt(int row, int column) const;

    ImageEditor& m_editor;
    Annotation m_shown;
    QCheckBox* m_crowd;
    QCheckBox* m_difficult;
    QSpinBox* m_track;
    QTableWidget* m_table;
};

} // namespace headroom::ui
