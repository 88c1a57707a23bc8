#pragma once

#include "ui/document/image_list_model.h"

class QComboBox;
class QLineEdit;

namespace headroom::ui {

/// The controls of an image list's filter, which follow it when something else sets it.
class FilterBar : public QWidget {
    Q_OBJECT

public:
    FilterBar(Document& document, ImageListModel& images, QWidget* parent = nullptr);

private:
    QComboBox* makeChoice(const char* name, const QString& spoken, const QStringList& entries);
    void submit();
    void follow();

    Document& m_document;
    ImageListModel& m_images;
    QLineEdit* m_name;
    QComboBox* m_class;
    QComboBox* m_split;
    QComboBox* m_state;
    QComboBox* m_boxes;
    QComboBox* m_order;
};

} // namespace headroom::ui
