"""D-FINE and DETR against transformers."""

from unittest import mock

import torch
import transformers
from comparison import Comparison, give_life, normalised, random_images
from huggingface_hub import hf_hub_download
from torchvision.ops import box_convert
from transformers.loss.loss_d_fine import DFineLoss
from transformers.models.d_fine import modeling_d_fine

HGNET_B0 = {
    "stem_channels": [3, 16, 16],
    "stage_in_channels": [16, 64, 256, 512],
    "stage_mid_channels": [16, 32, 64, 128],
    "stage_out_channels": [64, 256, 512, 1024],
    "hidden_sizes": [64, 256, 512, 1024],
    "stage_num_blocks": [1, 1, 2, 1],
    "stage_numb_of_layers": [3, 3, 3, 3],
    "use_learnable_affine_block": True,
}
# Width, the encoder's expansion and depth, and the points on each level.
SIZES = {"dfine-n": (128, 0.34, 0.5, [6, 6]), "dfine-s": (256, 0.5, 0.34, [3, 6, 3])}
TERMS = {
    "class": "vfl",
    "box": "bbox",
    "overlap": "giou",
    "refinement": "fgl",
    "distillation": "ddf",
}
DETR_TERMS = {"class": ("loss_ce", 1), "box": ("loss_bbox", 5), "overlap": ("loss_giou", 2)}
COCO_IDS = sorted(set(range(1, 91)) - {12, 26, 29, 30, 45, 66, 68, 69, 71, 83})
IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def random_objects(count):
    """Rows of corners and a label."""
    corners, sizes = torch.rand(count, 2) * 200, 10 + torch.rand(count, 2) * 100
    return torch.cat([corners, corners + sizes, torch.randint(80, (count, 1))], 1)


def dfine_config(name):
    width, expansion, depth, points = SIZES[name]
    levels = len(points)
    return transformers.DFineConfig(
        backbone_config=transformers.HGNetV2Config(**HGNET_B0, out_indices=[2, 3, 4][-levels:]),
        num_labels=80,
        d_model=width,
        encoder_hidden_dim=width,
        encoder_ffn_dim=4 * width,
        decoder_ffn_dim=4 * width,
        encoder_in_channels=[256, 512, 1024][-levels:],
        decoder_in_channels=[width] * levels,
        feat_strides=[8, 16, 32][-levels:],
        encode_proj_layers=[levels - 1],
        num_feature_levels=levels,
        hidden_expansion=expansion,
        depth_mult=depth,
        decoder_n_points=points,
        decoder_layers=3,
        initializer_range=0.05,
        freeze_backbone_batch_norms=False,
        # Each of the decoder's layers has its own last layers, as in the paper's code.
        tie_word_embeddings=False,
    )


def stages_of(outputs, part):
    """The rough boxes, then each layer with the last as its teacher.

    transformers' own wrapper pairs a layer's boxes with the next one's distributions, and lets
    denoising queries take part in the last matching, so its loss class is fed directly.
    """
    logits = outputs.intermediate_logits[:, :, part]
    boxes = outputs.intermediate_reference_points[:, :, part].clamp(0, 1)
    edges = outputs.intermediate_predicted_corners[:, :, part]
    stages = [{"logits": logits[:, n], "pred_boxes": boxes[:, n]} for n in range(4)]
    for layer, stage in enumerate(stages[1:]):
        stage["pred_corners"] = edges[:, layer]
        stage["ref_points"] = outputs.initial_reference_points[:, layer, part]
        stage["teacher_corners"], stage["teacher_logits"] = edges[:, -1], logits[:, -1]
    return stages


class Detectors(Comparison):
    def assert_same_detections(self, what, found, logits_to_scores, outputs, images):
        """Each of ours has a query with that box and score. Boxes are shares of the image."""
        height, width = images.shape[1:3]
        boxes = box_convert(outputs.pred_boxes[0], "cxcywh", "xyxy")
        ours = found[:, :4] / torch.tensor([width, height, width, height])
        query = torch.cdist(ours, boxes, p=1).argmin(1)
        scores = logits_to_scores(outputs.logits[0])
        self.assert_close(f"{what} boxes", ours, boxes[query])
        self.assert_close(f"{what} scores", found[:, 5], scores[query, found[:, 4].long()])
        return scores

    def random_dfine(self, name, images):
        model = transformers.DFineForObjectDetection(dfine_config(name))
        give_life(model, normalised(images)).save_pretrained(self.scratch / name)
        return model, self.scratch / name / "model.safetensors"

    def test_dfine_detections(self):
        for name, shape in [("dfine-n", (320, 416)), ("dfine-s", (256, 512))]:
            images = random_images(1, *shape)
            model, weights = self.random_dfine(name, images)
            with torch.no_grad():
                outputs = model(normalised(images))
            found = self.ours("detections", {"images": images}, name, weights)["found"]
            scores = self.assert_same_detections(name, found, torch.sigmoid, outputs, images)
            self.assert_close(f"{name} ranking", found[:, 5], scores.flatten().topk(300).values)

    def reference_losses(self, model, images, objects, noise):
        boxes = box_convert(objects[:, :4], "xyxy", "cxcywh") / images.shape[1]
        targets = [{"class_labels": objects[:, 4].long(), "boxes": boxes}]
        draw = modeling_d_fine.get_contrastive_denoising_training_group

        def with_our_noise(**arguments):
            _, _, mask, layout = draw(**arguments)
            labels = arguments["class_embed"](noise["noisy_labels"].long()[None])
            return labels, noise["noisy_boxes"].logit()[None], mask, layout

        for module in model.modules():
            module.training = not isinstance(module, torch.nn.BatchNorm2d)
        with mock.patch.object(modeling_d_fine, draw.__name__, with_our_noise):
            outputs = model.model(normalised(images), labels=targets)

        layout = outputs.denoising_meta_values
        *earlier, last = stages_of(outputs, slice(layout["dn_num_split"][0], None))
        cells = {"logits": outputs.enc_topk_logits, "pred_boxes": outputs.enc_topk_bboxes}
        others = {
            "auxiliary_outputs": [*earlier, cells],
            "dn_auxiliary_outputs": stages_of(outputs, slice(layout["dn_num_split"][0])),
            "denoising_meta_values": layout,
        }
        return DFineLoss(model.config)(last | others, targets)

    def test_dfine_losses(self):
        for name in SIZES:
            images, objects = random_images(1, 320, 320), random_objects(7)
            model, weights = self.random_dfine(name, images)
            actual = self.ours("losses", {"images": images, "objects": objects}, name, weights)
            terms = self.reference_losses(model, images, objects, actual)

            for ours, theirs in TERMS.items():
                parts = [v for key, v in terms.items() if theirs in key and "_dn_" not in key]
                self.assert_close(f"{name} {ours}", actual[ours], sum(parts), 1e-4)
            denoising = sum(value for key, value in terms.items() if "_dn_" in key)
            self.assert_close(f"{name} denoising", actual["denoising"], denoising)

            sum(terms.values()).backward()
            stem = model.model.backbone.model.embedder.stem1.convolution.weight.grad
            unit = stem.abs().max()
            self.assert_close(f"{name} gradient", actual["stem_gradient"] / unit, stem / unit, 1e-2)

    def published_detr(self):
        try:
            weights = hf_hub_download("facebook/detr-resnet-50", "model.safetensors")
            model = transformers.DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50")
        except OSError as error:
            self.skipTest(f"cannot download the weights: {error}")
        return model, weights

    def test_detr_detections(self):
        model, weights = self.published_detr()
        images = random_images(1, 480, 640)
        with torch.no_grad():
            outputs = model(normalised(images, *IMAGENET))
        found = self.ours("detections", {"images": images}, "detr-resnet-50", weights)["found"]
        self.assertEqual(len(found), 100)
        self.assert_same_detections(
            "DETR", found, lambda logits: logits.softmax(1)[:, COCO_IDS], outputs, images
        )

    def test_detr_losses(self):
        model, weights = self.published_detr()
        stem = next(kernel for kernel in model.parameters() if kernel.shape == (64, 3, 7, 7))
        stem.requires_grad_()
        for count in (7, 100):
            images, objects = random_images(1, 320, 320), random_objects(count)
            given = {"images": images, "objects": objects}
            actual = self.ours("losses", given, "detr-resnet-50", weights)
            labels = torch.tensor(COCO_IDS)[objects[:, 4].long()]
            boxes = box_convert(objects[:, :4], "xyxy", "cxcywh") / 320
            outputs = model(
                normalised(images, *IMAGENET), labels=[{"class_labels": labels, "boxes": boxes}]
            )
            for ours, (theirs, weight) in DETR_TERMS.items():
                self.assert_close(f"DETR {ours}", actual[ours], weight * outputs.loss_dict[theirs])

            (gradient,) = torch.autograd.grad(outputs.loss, stem)
            unit = gradient.abs().max()
            self.assert_close(
                "DETR gradient", actual["stem_gradient"] / unit, gradient / unit, 1e-2
            )
