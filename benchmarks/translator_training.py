"""Train our translator beside transformers' Marian, at the same shape and batch size.

python benchmarks/translator_training.py train.en train.de
"""

import tempfile
from pathlib import Path
from typing import Any

import torch
import typer
from step_clock import WARM_UP, Clock
from transformers import (
    DataCollatorForSeq2Seq,
    MarianConfig,
    MarianMTModel,
    PrinterCallback,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
)

from hf_models import (
    TranslationTask,
    read_parallel,
)
from hf_models.training.translator import TranslatorSettings, plan, train_translator


def marian(ours: Any) -> Any:
    shape = {
        "vocab_size": ours.vocab_size,
        "d_model": ours.hidden_size,
        "encoder_layers": ours.encoder_layers,
        "decoder_layers": ours.decoder_layers,
        **dict.fromkeys(["encoder_attention_heads", "decoder_attention_heads"], ours.heads),
        **dict.fromkeys(["encoder_ffn_dim", "decoder_ffn_dim"], ours.inner_size),
        **{"dropout": ours.dropout, "activation_function": "relu", "scale_embedding": True},
        **{"pad_token_id": 0, "decoder_start_token_id": 0, "eos_token_id": 2},
    }
    return MarianMTModel(MarianConfig(**shape))


def main(source: Path, target: Path, device: str = "cpu", steps: int = 24) -> None:
    """Marian runs first, since our training changes the process's allocator."""
    pairs = read_parallel(source, target)
    task = TranslationTask.build(pairs)
    features, clocks = task.training_set(pairs), {}
    batches = plan(features).batches_in_epoch
    size, per_pair = len(features) // batches, features.targets.lengths.mean()
    data = [{name: ids.tolist() for name, ids in one.items()} for one in features]
    with tempfile.TemporaryDirectory() as folder:
        for strategy in ("random", "group_by_length"):
            model = marian(task.model.config)
            clocks[f"Marian, {strategy}"] = clock = Clock()
            arguments = Seq2SeqTrainingArguments(
                folder,
                # Grouping sorts by length within fifty batches.
                max_steps=steps if strategy == "random" else 50 + WARM_UP + 1,
                per_device_train_batch_size=size,
                train_sampling_strategy=strategy,
                label_smoothing_factor=0.1,
                use_cpu=device == "cpu",
                bf16=device != "cpu",
                save_strategy="no",
                disable_tqdm=True,
            )
            collator = DataCollatorForSeq2Seq(task.tokenizer, model)
            trainer = Seq2SeqTrainer(model, arguments, collator, data, callbacks=[clock])
            trainer.remove_callback(PrinterCallback)
            trainer.train()
        clocks["ours"] = clock = Clock()
        settings = TranslatorSettings(epochs=steps / batches, evaluations=1)
        options = {"device": torch.device(device), "seed": 0, "report": clock}
        train_translator(task, pairs, None, settings, Path(folder), **options)
    for name, clock in clocks.items():
        print(f"{name:<26}{size * per_pair / clock.step_seconds():>8,.0f} target pieces/s")


if __name__ == "__main__":
    typer.run(main)
