"""Feature extractors: any timm model, and DINOv2 and ViT as their authors publish them."""

import timm
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from timm.layers.pos_embed import resample_abs_pos_embed
from torch import Tensor, nn

from .files import InputError

PUBLISHED = {
    "facebook/dinov2-small": "vit_small_patch14_dinov2",
    "facebook/dinov2-base": "vit_base_patch14_dinov2",
    "google/vit-base-patch16-224": "vit_base_patch16_224",
}

# Parts of a weight's name in those files, and timm's names for them, in the order of replacing.
NAMES = {
    "vit.": "",
    "embeddings.cls_token": "cls_token",
    "embeddings.position_embeddings": "pos_embed",
    "embeddings.patch_embeddings.projection": "patch_embed.proj",
    "encoder.layer": "blocks",
    "attention.attention": "attn",
    "attention.output.dense": "attn.proj",
    "layer_scale1.lambda1": "ls1.gamma",
    "layer_scale2.lambda1": "ls2.gamma",
    "intermediate.dense": "mlp.fc1",
    "output.dense": "mlp.fc2",
    "layernorm_before": "norm1",
    "layernorm_after": "norm2",
    "layernorm": "norm",
}


def create(name: str, pretrained: bool, shape: tuple[int, int, int]) -> nn.Module:
    """A network from images of `shape` (channels, height, width) to feature vectors."""
    architecture = _architecture(name)
    if not timm.is_model(architecture):
        raise InputError(f'unknown backbone "{name}"; use a timm model, or {", ".join(PUBLISHED)}')
    size = {"img_size": shape[1:]} if takes_one_size(name) else {}
    backbone: nn.Module = timm.create_model(
        architecture,
        pretrained=pretrained and name not in PUBLISHED,
        num_classes=0,
        in_chans=shape[0],
        **size,  # type: ignore[arg-type]
    )
    if pretrained and name in PUBLISHED:
        backbone.load_state_dict(_published_weights(name, shape[1:]))
    return backbone.eval()


def takes_one_size(name: str) -> bool:
    family = timm.get_pretrained_cfg(_architecture(name))
    return bool(family and family.fixed_input_size)


def _architecture(name: str) -> str:
    return PUBLISHED.get(name, name.removeprefix("timm/"))


def _published_weights(name: str, size: tuple[int, int]) -> dict[str, Tensor]:
    """The published weights in timm's layout, with position embeddings fixed for `size`."""
    weights = {}
    for key, weight in load_file(hf_hub_download(name, "model.safetensors")).items():
        for published, ours in NAMES.items():
            key = key.replace(published, ours)
        if not key.startswith(("embeddings.mask_token", "classifier.")):
            weights[key] = weight
    for query in [key for key in weights if ".query." in key]:
        parts = [weights.pop(query.replace("query", part)) for part in ("query", "key", "value")]
        weights[query.replace("query", "qkv")] = torch.cat(parts)
    grid = [side // weights["patch_embed.proj.weight"].shape[-1] for side in size]
    weights["pos_embed"] = resample_abs_pos_embed(weights["pos_embed"], grid)
    return weights
