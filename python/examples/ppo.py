"""Trains a snake with Stable-Baselines3's PPO, and exports it. It needs `pip install stable-baselines3 onnxscript`."""

import torch
from stable_baselines3 import PPO

import snakepit
from snakepit.sb3 import VecEnv

envs = VecEnv("arena", 256, action_repeat=8)
model = PPO(
    "MlpPolicy", envs, n_steps=64, batch_size=2048, n_epochs=4, learning_rate=2e-3, seed=1, device="cpu"
)
model.learn(3_000_000)

actor = torch.nn.Sequential(model.policy.mlp_extractor.policy_net, model.policy.action_net).eval()
torch.onnx.export(actor, (torch.zeros(2, 48),), "ppo.onnx", dynamic_shapes=({0: "batch"},), verbose=False)
print(f"It eats {snakepit.evaluate('ppo.onnx', 1000).results.mean():.1f}: snakepit view ppo.onnx")
