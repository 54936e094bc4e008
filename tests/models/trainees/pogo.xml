<mujoco model="pogo">
  <compiler angle="radian"/>
  <option timestep="0.002"/>
  <default>
    <joint armature="0.5" damping="1"/>
    <geom type="capsule" size="0.05" contype="1" conaffinity="0"/>
    <motor ctrlrange="-1 1" gear="150"/>
  </default>
  <worldbody>
    <geom type="plane" size="20 20 1" conaffinity="1"/>
    <body name="trunk" pos="0 0 1.1">
      <joint type="slide" axis="1 0 0" armature="0" damping="0"/>
      <joint type="slide" axis="0 0 1" ref="1.1" armature="0" damping="0"/>
      <joint axis="0 1 0" armature="0" damping="0"/>
      <geom fromto="0 0 0.2 0 0 -0.2"/>
      <body name="thigh" pos="0 0 -0.2">
        <joint name="hip" axis="0 1 0" range="-1 1"/>
        <geom fromto="0 0 0 0 0 -0.4"/>
        <body name="shin" pos="0 0 -0.4">
          <joint name="knee" axis="0 1 0" range="0 2"/>
          <geom fromto="0 0 0 0 0 -0.4"/>
          <body name="foot" pos="0 0 -0.4">
            <joint name="ankle" axis="0 1 0" range="-0.8 0.8"/>
            <geom fromto="-0.15 0 0 0.2 0 0"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor joint="hip"/>
    <motor joint="knee"/>
    <motor joint="ankle"/>
  </actuator>
</mujoco>
